// Matrices as they lie in memory, and how their elements become sums and back.
#pragma once

#include <ascbuild/kernel/cube/quantize.h>
#include <ascbuild/kernel/math/small_floats.h>
#include <ascbuild/kernel/matmul/types.h>

namespace ascbuild::matmul {

constexpr int32_t kFractal = 16;

// Memory of the host, for what the device keeps in buffers that a kernel never sees. A copy starts empty.
template <class T>
class Scratch {
public:
    Scratch() = default;
    Scratch(const Scratch&) {}
    void operator=(const Scratch&) {}
    ~Scratch() { __builtin_free(data_); }

    // What it held stays.
    T* reserve(size_t count, Site site) {
        if (count > count_) {
            data_ = static_cast<T*>(__builtin_realloc(data_, count * sizeof(T)));
            count_ = count;
            if (!data_) {
                unsupported("a Matmul whose blocks need more memory than this machine has", site);
            }
        }
        return data_;
    }
    T* data() const { return data_; }

private:
    T* data_ = nullptr;
    size_t count_ = 0;
};

// Where a tensor starts, and the pipe that reaches it.
struct Place {
    uint8_t* start = nullptr;
    Space space = Space::Global;
    Pipe pipe = Pipe::Mte2;
    Extent extent{};
    // If it is not zero, this is our own copy of a tensor of so many bytes, which nobody observes.
    uint64_t copiedBytes = 0;

    template <class T>
    static Place of(const AscendC::GlobalTensor<T>& tensor, Pipe pipe) {
        return {reinterpret_cast<uint8_t*>(tensor.GetPhyAddr(0)), Space::Global, pipe};
    }
    template <class T>
    static Place of(const AscendC::LocalTensor<T>& tensor, Pipe pipe, Site site) {
        uint8_t* const start = tensor.template ReinterpretCast<uint8_t>().data();
        return {alignedIn(spaceOf(start), start, kBlockBytes, site), spaceOf(start), pipe, tensor.extent()};
    }

    Place after(int64_t bytes) const {
        Place later = *this;
        later.start += bytes;
        later.copiedBytes -= copiedBytes ? bytes : 0;
        return later;
    }

    // Comes before the accesses of one step, so that they are held to the tensor's own buffer.
    void use() const {
        if (extent.begin && !copiedBytes) {
            running->view(start, extent);
        }
    }

    uint8_t* announce(Use how, int64_t offset, int64_t bytes, Site site) const {
        if (!copiedBytes) {
            running->access(space, how, pipe, start + offset, bytes, site);
        } else if (offset + bytes > copiedBytes) {
            fault("ub-out-of-bounds", site,
                  "Matmul reads byte %ld of an operand in UB whose tensor has %lu; give it a tensor that holds all of "
                  "the core's share",
                  offset + bytes - 1, copiedBytes);
        }
        return start + offset;
    }
};

struct Window {
    int32_t row, rows, column, columns;
};

struct Matrix {
    Place place;
    int32_t bits = 0;
    // The width of a column of fractals. Zero if rows are whole.
    int32_t strip = 0;
    // From one row to the next, in elements. With fractals, the height of a strip.
    int64_t pitch = 0;

    int64_t indexOf(int64_t row, int64_t column) const {
        return strip ? (column / strip * pitch + row) * strip + column % strip : row * pitch + column;
    }

    // Calls `visit(index, row, column, count)` for each stretch of one row that is contiguous, having announced it. The
    // row and the column count from the window's corner.
    template <class Visit>
    void forEachRun(Use how, const Window& window, Site site, Visit visit) const {
        place.use();
        for (int32_t column = 0, count; column < window.columns; column += count) {
            const int32_t left = window.columns - column;
            count = strip ? smaller(left, strip - (window.column + column) % strip) : left;
            const int64_t first = indexOf(window.row, window.column + column), step = strip ? strip : pitch;
            if (count == step) {
                announce(how, first, step * window.rows, site);
            }
            for (int32_t row = 0; row < window.rows; ++row) {
                if (count != step) {
                    announce(how, first + row * step, count, site);
                }
                visit(first + row * step, row, column, count);
            }
        }
    }

    void announce(Use how, int64_t first, int64_t count, Site site) const {
        if (count > 0) {
            const int64_t begin = first * bits / 8;
            place.announce(how, begin, divideUp<int64_t>((first + count) * bits, 8) - begin, site);
        }
    }
};

template <class Sum>
using Decode = void (*)(Sum* to, const uint8_t* matrix, int64_t first, int32_t count);

template <class T, class Sum>
[[gnu::flatten]] void decode(Sum* __restrict to, const uint8_t* __restrict matrix, int64_t first, int32_t count) {
    if constexpr (sizeof(T) > 1 || isSame<T, int8_t>) {
        const T* const from = reinterpret_cast<const T*>(matrix) + first;
        for (int32_t i = 0; i < count; ++i) {
            to[i] = static_cast<Conditional<isFloat16<T>, float, T>>(from[i]);
        }
    } else {
        struct Values {
            Sum of[1 << kBits<T>];
            Values() {
                for (int code = 0; code < 1 << kBits<T>; ++code) {
                    if constexpr (isFloat8<T>) {
                        of[code] = bitCast<T>(static_cast<uint8_t>(code));
                    } else {
                        of[code] = math::decodeSmall<T>(code);
                    }
                }
            }
        };
        static const Values values;
        for (int64_t i = 0, at = first; i < count; ++i, ++at) {
            to[i] = values.of[kBits<T> == 4 ? matrix[at / 2] >> at % 2 * 4 & 15 : matrix[at]];
        }
    }
}

enum class Atomic : uint8_t { None, Add, Max, Min };

// What happens to sums on their way out.
struct Finish {
    // The quantisation parameter of the first, or null, and the step to that of the next.
    const uint64_t* parameters;
    int32_t step;
    bool hasRelu, saturates;
    Atomic atomic;
};

template <class Sum>
using Encode = void (*)(uint8_t* to, const Sum* sums, int32_t count, const Finish&);

// Whether the cube reaches `T` from `Sum` by quantising, and whether it has no other way.
template <class Source, class T>
inline constexpr bool canQuantize = !isSame<T, int32_t> && (sizeof(Source) == 1 || sizeof(T) == 1);
template <class Source, class T>
inline constexpr bool mustQuantize = canQuantize<Source, T> && (isSame<SumOf<Source>, int32_t> || sizeof(T) == 1);

template <class Source, class T>
[[gnu::flatten]] void encode(uint8_t* __restrict bytes, const SumOf<Source>* __restrict sums, int32_t count,
                             const Finish& finish) {
    using Sum = SumOf<Source>;
    T* const to = reinterpret_cast<T*>(bytes);
    const auto valueAt = [&](int32_t i) -> T {
        if constexpr (canQuantize<Source, T>) {
            if (mustQuantize<Source, T> || finish.parameters) {
                return cube::quantized<T>(sums[i], finish.parameters[i * finish.step], finish.hasRelu,
                                          finish.saturates);
            }
        }
        [[maybe_unused]] const Sum kept = finish.hasRelu && sums[i] < 0 ? 0 : sums[i];
        if constexpr (isSame<T, Sum>) {
            return kept;
        } else if constexpr (!mustQuantize<Source, T>) {
            return cube::narrowed<T>(kept, finish.saturates);
        }
    };
    if constexpr (isSame<T, Sum>) {
        if (finish.atomic == Atomic::None && !finish.parameters && !finish.hasRelu) {
            return void(__builtin_memcpy(to, sums, count * sizeof(T)));
        }
    }
    for (int32_t i = 0; i < count; ++i) {
        T value = valueAt(i);
        if constexpr (classic::atomicTypeOf<T> != classic::AtomicType::None) {
            value = finish.atomic == Atomic::None  ? value
                    : finish.atomic == Atomic::Add ? instruction::Add{}(to[i], value)
                    : finish.atomic == Atomic::Max ? instruction::Max{}(to[i], value)
                                                   : instruction::Min{}(to[i], value);
        }
        to[i] = value;
    }
}

}  // namespace ascbuild::matmul
