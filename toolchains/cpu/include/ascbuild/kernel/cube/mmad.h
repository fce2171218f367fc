// Mmad: L0C (+)= L0A x L0B. The fractals of A lie row by row, but on ascend950 column by column. Those of B lie row by
// row, and each is transposed. Those of C lie column by column.
#pragma once

#include <ascbuild/kernel/classic/control.h>
#include <ascbuild/kernel/cube/loads.h>
#include <ascbuild/kernel/cube/multiply.h>
#include <ascbuild/kernel/cube/unit_flags.h>
#include <ascbuild/kernel/math/small_floats.h>

namespace ascbuild::cube {

struct MmadModes {
    bool usesHf32 = false, tiesToZero = false;
};

template <class T>
using SumOf = Conditional<isInteger<T> || isSame<T, int4b_t>, int32_t, float>;

// The value of each code of a dtype of at most eight bits.
template <class T>
struct Values {
    bool areKnown;
    SumOf<T> all[1 << kBits<T>];

    static const SumOf<T>* table() {
        Values& values = coreState<Values>();
        for (uint32_t code = 0; !values.areKnown && code < 1 << kBits<T>; ++code) {
            if constexpr (isFloat8<T>) {
                values.all[code] = bitCast<T>(static_cast<uint8_t>(code));
            } else {
                values.all[code] = math::decodeSmall<T>(code);
            }
        }
        values.areKnown = true;
        return values.all;
    }
};

inline void roundToHf32(float* values, uint32_t count, bool tiesToZero) {
    constexpr uint32_t dropped = kIs950 ? 13 : 12, unit = 1 << dropped;
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t bits = bitCast<uint32_t>(values[i]);
        const uint32_t rounded = (bits + unit / 2 - 1 + (!tiesToZero && (bits & unit))) & -unit;
        values[i] = values[i] == values[i] ? bitCast<float>(rounded) : values[i];
    }
}

// The values in so many blocks.
template <class T>
[[gnu::flatten]] void widen(SumOf<T>* __restrict values, const uint8_t* __restrict blocks, uint32_t count) {
    const uint64_t elements = count * widthOf(kBits<T>);
    if constexpr (isStoredOnly<T> || isFloat8<T>) {
        const SumOf<T>* const table = Values<T>::table();
        for (uint64_t i = 0; i < elements; ++i) {
            values[i] = table[kBits<T> == 8 ? blocks[i] : blocks[i / 2] >> i % 2 * 4 & 0xF];
        }
    } else {
        for (uint64_t i = 0; i < elements; ++i) {
            values[i] = reinterpret_cast<const T*>(blocks)[i];
        }
    }
    if constexpr (isSame<T, float>) {
        if (const MmadModes& modes = coreState<MmadModes>(); modes.usesHf32) {
            roundToHf32(values, elements, modes.tiesToZero);
        }
    }
}

enum class Weights { Plain, Scaled, Sparse };

template <class Sum>
class Multiplication {
public:
    struct Factor {
        const uint8_t* start;
        void (*widen)(Sum*, const uint8_t*, uint32_t);
    };

    Multiplication(uint8_t* c, Factor a, Factor b, uint32_t bits, Weights weights, const AscendC::MmadParams& params,
                   Site site)
        : c_(c),
          a_(a),
          b_(b),
          weights_(weights),
          m_(params.m),
          k_(params.k),
          width_(widthOf(bits)),
          strips_(divideUp(params.n, kRows)),
          site_(site) {
        bool isVector = m_ == 1 && weights != Weights::Sparse;
#if __NPU_ARCH__ == 3510
        isVector &= !params.disableGemv;
        aDown_ = kFractalBytes;
        aAcross_ = divideUp(m_, kRows) * kFractalBytes;
#else
        aDown_ = divideUp(bits == 32 && params.kDirectionAlign ? alignUp(k_, 16) : k_, width_) * kFractalBytes;
        aAcross_ = kFractalBytes;
#endif
        aAcross_ = isVector ? kBlockBytes : aAcross_;
        if (weights == Weights::Scaled) {
            aScales_ = Scales::of(Space::L0A, a.start, divideUp(m_, kRows) * scaleRowBytes(), site);
            bScales_ = Scales::of(Space::L0B, b.start, strips_ * scaleRowBytes(), site);
        }
    }

    // With neither `clears` nor a bias, it adds to what is there.
    void start(bool clears, const uint8_t* bias, uint8_t unitFlag) const {
        UnitFlags::await(false, c_, unitFlag, site_);
        if (bias && !clears) {
            expectIn(Space::Bias, bias, 64, "the bias", site_);
            readIn(Space::Bias, bias, strips_ * kSumRowBytes, Pipe::Matrix, site_);
        }
        const UnitFlag scope(unitFlag);
        for (uint32_t strip = 0; strip < strips_; ++strip) {
            auto* const sums = reinterpret_cast<uint8_t*>(sumsOf(strip));
            if (!clears && !bias) {
                readIn(Space::L0C, sums, m_ * kSumRowBytes, Pipe::Matrix, site_);
            }
            writeIn(Space::L0C, sums, m_ * kSumRowBytes, Pipe::Matrix, site_);
            UnitFlags::leave(true, sums, m_ * kSumRowBytes, unitFlag);
            if (clears) {
                __builtin_memset(sums, 0, m_ * kSumRowBytes);
            }
            for (uint32_t row = 0; bias && !clears && row < m_; ++row) {
                __builtin_memcpy(sums + row * kSumRowBytes, bias + strip * kSumRowBytes, kSumRowBytes);
            }
        }
    }

    void accumulate() const {
        Sum a[kMostRows * kTerms], b[kTerms * kRows];
        for (uint32_t first = 0; first < k_; first += kTerms) {
            const uint32_t terms = smaller(kTerms, k_ - first);
            for (uint32_t top = 0; top < m_; top += kMostRows) {
                const uint32_t rows = smaller(kMostRows, m_ - top);
                unpackA(a, top, rows, first, terms);
                for (uint32_t strip = 0; strip < strips_; ++strip) {
                    weights_ == Weights::Sparse ? unpackSparse(b, strip, first) : unpackB(b, strip, first, terms);
                    multiplyAdd(sumsOf(strip) + top * kRows, a, b, rows, kRows, terms);
                }
            }
        }
        if constexpr (isSame<Sum, float>) {
            for (uint32_t strip = 0; strip < strips_ && classic::control().floatsSaturate(); ++strip) {
                for (float *sum = sumsOf(strip), *end = sum + m_ * kRows; sum != end; ++sum) {
                    *sum = *sum == *sum ? smaller(larger(*sum, -__FLT_MAX__), __FLT_MAX__) : 0;
                }
            }
        }
    }

private:
    // A step along k is whole fractals of every dtype, and shares no scale with another.
    static constexpr uint32_t kTerms = 64, kMostRows = 128, kTermsOfScale = 32;

    Sum* sumsOf(uint32_t strip) const { return reinterpret_cast<Sum*>(c_ + strip * alignUp(m_, kRows) * kSumRowBytes); }
    uint32_t scaleRowBytes() const { return divideUp(k_, 2 * kTermsOfScale) * kBlockBytes; }

    // `values` are those of a fractal in that row of fractals, from that term on.
    void scale(Sum* values, uint32_t rows, const uint8_t* scales, uint32_t fractalRow, uint32_t first) const {
        if constexpr (kIs950 && isSame<Sum, float>) {
            const float* const table = Values<Stored<Encoding::E8M0>>::table();
            scales += fractalRow * scaleRowBytes() + first / kTerms * kBlockBytes;
            for (uint32_t row = 0; row < rows; ++row) {
                for (uint32_t at = 0; at < width_; at += kTermsOfScale) {
                    const float factor = table[scales[2 * row + (first + at) / kTermsOfScale % 2] ^ 0xFF];
                    for (float *value = values + row * width_ + at, *end = value + kTermsOfScale; value != end;
                         ++value) {
                        *value *= factor;
                    }
                }
            }
        }
    }

    [[gnu::flatten]] void unpackA(Sum* a, uint32_t top, uint32_t rows, uint32_t first, uint32_t terms) const {
        Sum values[kRows * kTerms];
        for (uint32_t row = 0; row < rows; row += kRows) {
            const uint32_t count = smaller(kRows, rows - row), fractalRow = (top + row) / kRows;
            for (uint32_t term = 0; term < terms; term += width_) {
                const uint8_t* const fractal = a_.start + fractalRow * aDown_ + (first + term) / width_ * aAcross_;
                a_.widen(values, readIn(Space::L0A, fractal, count * kBlockBytes, Pipe::Matrix, site_), count);
                if (aScales_) {
                    scale(values, count, aScales_, fractalRow, first + term);
                }
                for (uint32_t i = 0; i < count; ++i) {
                    __builtin_memcpy(a + (row + i) * terms + term, values + i * width_,
                                     smaller(width_, terms - term) * sizeof(Sum));
                }
            }
        }
    }

    const uint8_t* readB(uint32_t fractalRow, uint32_t strip) const {
        const uint8_t* const fractal = b_.start + (fractalRow * strips_ + strip) * kFractalBytes;
        return readIn(Space::L0B, fractal, kFractalBytes, Pipe::Matrix, site_);
    }

    [[gnu::flatten]] void unpackB(Sum* b, uint32_t strip, uint32_t first, uint32_t terms) const {
        Sum values[kRows * kTerms];
        const uint64_t width = width_;
        for (uint32_t term = 0; term < terms; term += width) {
            b_.widen(values, readB((first + term) / width, strip), kRows);
            if (bScales_) {
                scale(values, kRows, bScales_, strip, first + term);
            }
            for (uint64_t i = 0; i < width; ++i) {
#pragma GCC unroll 16
                for (uint64_t column = 0; column < kRows; ++column) {
                    b[(term + i) * kRows + column] = values[column * width + i];
                }
            }
        }
    }

    // Two weights stand for four. The first's index counts from the first place, and the second's from the second.
    void unpackSparse(Sum* b, uint32_t strip, uint32_t first) const {
        const uint8_t* const weights = readB(first / kTerms, strip);
        const uint8_t* const indices = SparseIndices::of(weights);
        __builtin_memset(b, 0, kTerms * kRows * sizeof(Sum));
        for (uint32_t i = 0; i < kFractalBytes; ++i) {
            const uint32_t place = smaller((indices[i / 4] >> i % 4 * 2 & 3) + i % 2, 3);
            b[(i % kBlockBytes / 2 * 4 + place) * kRows + i / kBlockBytes] += static_cast<int8_t>(weights[i]);
        }
    }

    uint8_t* const c_;
    const Factor a_, b_;
    const Weights weights_;
    const uint32_t m_, k_, width_, strips_;
    const Site site_;
    // The bytes from a fractal of A to its neighbours.
    uint64_t aDown_, aAcross_;
    const uint8_t *aScales_ = nullptr, *bScales_ = nullptr;
};

// A dtype whose very name says that it has scales.
template <class Format>
struct WithScales : Format {};
template <class T>
inline constexpr bool hasScales = math::isFloat4<T>;
template <class Format>
inline constexpr bool hasScales<Float8<WithScales<Format>>> = true;

template <class T>
inline constexpr bool isMxElement = isFloat8<T> || math::isFloat4<T>;

template <class C, class A, class B>
constexpr bool multiplies() {
    const bool isAlike = isSame<A, B> && (isOneOf<A, int8_t, half, bfloat16_t, float> ||
                                          (kIs950 ? math::isHiFloat8<A> : isSame<A, int4b_t>));
    return isSame<C, SumOf<A>> && (isAlike || (kIs950 && isMxElement<A> && isMxElement<B> && kBits<A> == kBits<B>));
}

// `bias` is where the sums start from if the parameters say that they start from the bias table.
template <class C, class A, class B>
void multiply(uint8_t* c, const uint8_t* a, const uint8_t* b, const uint8_t* bias, const AscendC::MmadParams& params,
              Weights weights, Site site) {
    if (!cubeWorks(site) || params.m == 0 || params.n == 0 || params.k == 0) {
        return;
    }
    weights = hasScales<A> ? Weights::Scaled : weights;
    const bool isScaled = weights == Weights::Scaled;
    ASCBUILD_CONSTRAINTS(Mmad, any)
    if constexpr (multiplies<C, A, B>()) {
        const uint32_t alignment = isScaled && kBits<A> == 8 ? 2 * kFractalBytes : kFractalBytes;
        expectIn(Space::L0C, c, kRows * kSumRowBytes, "the result", site);
        expectIn(Space::L0A, a, alignment, "the left matrix", site);
        expectIn(Space::L0B, b, alignment, "the right matrix", site);
        const Multiplication<C> product(c, {a, widen<A>}, {b, widen<B>}, kBits<A>, weights, params, site);
        product.start(params.cmatrixInitVal && !params.isBias, params.cmatrixSource ? bias : nullptr, params.unitFlag);
        product.accumulate();
    }
}

template <class C, class A, class B>
void multiply(const AscendC::LocalTensor<C>& c, const AscendC::LocalTensor<A>& a, const AscendC::LocalTensor<B>& b,
              const AscendC::MmadParams& params, Weights weights, Site site) {
    multiply<C, A, B>(bytesOf(c), bytesOf(a), bytesOf(b), memoryStart(Space::Bias), params, weights, site);
}

// A bias in L0C only says that the result is added to.
template <class C, class A, class B, class V>
void multiply(const AscendC::LocalTensor<C>& c, const AscendC::LocalTensor<A>& a, const AscendC::LocalTensor<B>& b,
              const AscendC::LocalTensor<V>& bias, AscendC::MmadParams params, Weights weights, Site site) {
    params.cmatrixSource = spaceOf(bias) != Space::L0C;
    multiply<C, A, B>(bytesOf(c), bytesOf(a), bytesOf(b), bytesOf(bias), params, weights, site);
}

}  // namespace ascbuild::cube

namespace AscendC {

#define ASCBUILD_MMAD(Name, weights)                                                                                \
    template <class T, class U, class S>                                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,                    \
              const MmadParams& params, ascbuild::Site site = ascbuild::Site::here()) {                             \
        ascbuild::cube::multiply(dst, fm, filter, params, ascbuild::cube::Weights::weights, site);                  \
    }                                                                                                               \
    template <class T, class U, class S, class V>                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,                    \
              const LocalTensor<V>& bias, const MmadParams& params, ascbuild::Site site = ascbuild::Site::here()) { \
        ascbuild::cube::multiply(dst, fm, filter, bias, params, ascbuild::cube::Weights::weights, site);            \
    }
ASCBUILD_MMAD(Mmad, Plain)
#if __NPU_ARCH__ == 3510
ASCBUILD_MMAD(MmadMx, Scaled)

using mx_fp8_e4m3_t = ascbuild::Float8<ascbuild::cube::WithScales<fp8_e4m3fn_t::Format>>;
using mx_fp8_e5m2_t = ascbuild::Float8<ascbuild::cube::WithScales<fp8_e5m2_t::Format>>;
#else
template <class T = int32_t, class U = int8_t, ascbuild::EnableIf<ascbuild::isSame<U, int8_t>> = 0>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                    const MmadParams& params, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::cube::multiply(dst, fm, filter, params, ascbuild::cube::Weights::Sparse, site);
}
#endif
#undef ASCBUILD_MMAD

inline void SetHF32Mode(bool isOn) { ascbuild::coreState<ascbuild::cube::MmadModes>().usesHf32 = isOn; }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool toZero) { ascbuild::coreState<ascbuild::cube::MmadModes>().tiesToZero = toZero; }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

// The order in which fractals are computed has no effect on values.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool) {}

}  // namespace AscendC
