// What the calls that work row by row share.
#pragma once

#include <ascbuild/common/row_scratch.h>
#include <ascbuild/kernel/math/reduce.h>

namespace ascbuild::math {

// The sum of term(first) to term(first + count - 1), neighbours first.
template <class Term>
float sumOf(uint32_t count, const Term& term, uint32_t first = 0) {
    if (count <= 1) {
        return count == 0 ? 0 : term(first);
    }
    const uint32_t left = 1u << (31 - __builtin_clz(count - 1));
    return math::sumOf(left, term, first) + math::sumOf(count - left, term, first + left);
}

template <class T>
const T* readRow(const LocalTensor<T>& tensor, Matrix matrix, uint64_t row, Site site) {
    return readUb(aligned(tensor.data(), site) + row * matrix.pitch, matrix.columns, Pipe::Vector, site);
}

template <class T>
T* writeRow(const LocalTensor<T>& tensor, Matrix matrix, uint64_t row, Site site) {
    return writeUb(aligned(tensor.data(), site) + row * matrix.pitch, matrix.columns, Pipe::Vector, site);
}

// The side of a fractal of the NZ format, which stores a matrix as strips of so many columns.
constexpr uint32_t kFractal = 16;

constexpr uint64_t placeInNz(uint32_t rows, uint32_t row, uint32_t column) {
    return (uint64_t{column} / kFractal * rows + row) * kFractal + column % kFractal;
}

// Of a tensor with values for each row. On ascend950 it may start anywhere.
template <class T>
T* statistics(const LocalTensor<T>& tensor, Site site) {
    return aligned(tensor.data(), site, classic::kIs950 ? sizeof(T) : kBlockBytes);
}

// Each row's value is there `width` times.
template <class T>
float statisticOf(const LocalTensor<T>& tensor, uint32_t row, Site site, uint32_t width = 1) {
    return *readUb(math::statistics(tensor, site) + row * width, 1, Pipe::Vector, site);
}

template <class T>
void setStatistic(const LocalTensor<T>& tensor, uint32_t row, float value, Site site, uint32_t width = 1) {
    T* const out = writeUb(math::statistics(tensor, site) + row * width, width, Pipe::Vector, site);
    for (uint32_t i = 0; i < width; ++i) {
        out[i] = static_cast<T>(value);
    }
}

}  // namespace ascbuild::math
