// What the quantising calls share: each element of a matrix meets a scale and an offset, and changes its dtype.
#pragma once

#include <ascbuild/common/movement_scratch.h>
#include <ascbuild/kernel/math/small_floats.h>

// Each of the three families has its own enumerations of policies, and its own structs for the shape.
#define ASCBUILD_POLICIES(Name, ...) \
    enum class Name : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP, __VA_ARGS__ };
#define ASCBUILD_MATRIX_PARAMS(Name, ...) \
    struct Name {                         \
        uint32_t m;                       \
        uint32_t n;                       \
        __VA_ARGS__                       \
        uint32_t groupSize = 0;           \
    };

namespace ascbuild::math {

template <class T>
inline constexpr bool isQuantized = isSame<T, int8_t> || isFloat8<T> || isHiFloat8<T> || isFloat4<T>;

// A patch of so many rows and columns has one scale and one offset, which lie patch after patch.
struct Patch {
    uint32_t rows;
    uint32_t columns;
};

constexpr uint32_t kWhole = 1u << 30;
constexpr Patch kPerTensor{kWhole, kWhole}, kPerChannel{kWhole, 1}, kPerToken{1, kWhole};

constexpr Patch perGroup(uint32_t size, bool runsAlongRows) { return runsAlongRows ? Patch{1, size} : Patch{size, 1}; }

template <class Policy>
constexpr Patch patchOf(Policy policy, int32_t kDim, uint32_t groupSize) {
    return policy == Policy::PER_GROUP   ? perGroup(groupSize, kDim == 1)
           : policy == Policy::PER_TOKEN ? kPerToken
                                         : kPerChannel;
}

// Adding it changes nothing, not even the sign of a zero.
constexpr float kNoOffset = -0.0f;

template <bool hasOffset, class Offset>
auto offsetIf(const Offset& offset) {
    if constexpr (hasOffset) {
        return offset;
    } else {
        return kNoOffset;
    }
}

// The dtype of a scale or an offset, which is a tensor or a scalar.
template <class Given>
struct Factor {
    using Type = Given;
};
template <class T>
struct Factor<LocalTensor<T>> {
    using Type = T;
};

template <class Given>
void announceFactors([[maybe_unused]] const Given& given, [[maybe_unused]] uint64_t count, [[maybe_unused]] Patch patch,
                     [[maybe_unused]] Site site) {
    if constexpr (classic::isTensor<Given>) {
        readUb(patch.columns == 1 ? aligned(given.data(), site) : given.data(), count, Pipe::Vector, site);
    }
}

// A uint64_t holds a float in its low half.
template <class Given>
float factorAt(const Given& given, [[maybe_unused]] uint64_t index) {
    if constexpr (!classic::isTensor<Given>) {
        return static_cast<float>(given);
    } else if constexpr (isSame<Given, LocalTensor<uint64_t>>) {
        return bitCast<float>(static_cast<uint32_t>(given.data()[index]));
    } else if constexpr (isExponent<typename Factor<Given>::Type>) {
        return decodeSmall<typename Factor<Given>::Type>(given.data()[index].bits);
    } else {
        return static_cast<float>(given.data()[index]);
    }
}

// The bytes that hold the first `count` elements.
template <class T>
constexpr uint64_t bytesIn(uint64_t count) {
    return divideUp(count * sizeof(T), 1 << classic::kPacking<T>);
}

template <class T>
float valueAt(const uint8_t* bytes, uint64_t index) {
    if constexpr (isStoredOnly<T>) {
        return decodeSmall<T>(classic::kPacking<T> ? bytes[index / 2] >> index % 2 * 4 & 0xF : bytes[index]);
    } else {
        return static_cast<float>(reinterpret_cast<const T*>(bytes)[index]);
    }
}

// Values of four bits are put in ascending order.
template <class T>
void putAt(uint8_t* bytes, uint64_t index, T value) {
    if constexpr (isFloat4<T>) {
        bytes[index / 2] = index % 2 == 0 ? value.bits : bytes[index / 2] | value.bits << 4;
    } else {
        reinterpret_cast<T*>(bytes)[index] = value;
    }
}

template <class Out, class In>
Operands rescaled(Operands operands, const LocalTensor<Out>& dst, uint32_t dstPitch, const LocalTensor<In>& src,
                  Matrix matrix) {
    const Matrix results{matrix.rows, matrix.columns, dstPitch};
    return operands.result(dst.template ReinterpretCast<uint8_t>(), bytesIn<Out>(results.extent()))
        .source(src.template ReinterpretCast<uint8_t>(), bytesIn<In>(matrix.extent()));
}

// dst = formula(src, scale, offset), each given as a float. The rows of `dst` are `dstPitch` apart.
template <class Out, class In, class Scale, class Offset, class Formula>
void rescale(const LocalTensor<Out>& dst, uint32_t dstPitch, const LocalTensor<In>& src, Matrix matrix,
             const Scale& scale, const Offset& offset, Patch patch, Formula formula, Site site) {
    const uint32_t across = divideUp(matrix.columns, patch.columns);
    math::announceFactors(scale, uint64_t{across} * divideUp(matrix.rows, patch.rows), patch, site);
    math::announceFactors(offset, uint64_t{across} * divideUp(matrix.rows, patch.rows), patch, site);
    const uint8_t* const all = aligned(src.template ReinterpretCast<uint8_t>().data(), site);
    const Matrix results{matrix.rows, static_cast<uint32_t>(bytesIn<Out>(matrix.columns)),
                         static_cast<uint32_t>(bytesIn<Out>(dstPitch))};
    for (uint64_t row = 0; row < matrix.rows; ++row) {
        const uint8_t* const in =
            readUb(all + bytesIn<In>(row * matrix.pitch), bytesIn<In>(matrix.columns), Pipe::Vector, site);
        uint8_t* const out = math::writeRow(dst.template ReinterpretCast<uint8_t>(), results, row, site);
        for (uint32_t i = 0; i < matrix.columns; ++i) {
            const uint64_t at = row / patch.rows * across + i / patch.columns;
            math::putAt<Out>(out, i,
                             formula(math::valueAt<In>(in, i), math::factorAt(scale, at), math::factorAt(offset, at)));
        }
    }
}

// A value as a step in this dtype leaves it.
template <class Step>
float roundedTo(float value) {
    return static_cast<Step>(value);
}

}  // namespace ascbuild::math
