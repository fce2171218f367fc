// The high-level Transpose and TransData, which take a tensor from one arrangement of its axes to another.
#pragma once

#include <ascbuild/common/call_tilings.h>
#include <ascbuild/common/movement_scratch.h>
#include <ascbuild/kernel/math/layout.h>
#include <ascbuild/kernel/math/rows.h>

namespace ascbuild::math {

// Of an element, along each of four axes.
struct Index {
    uint32_t a, b, c, d;
};

// Moves each element of `sizes` from its place `from` to its place `to`. The rest of `count` is padding, and gets
// zeros.
template <class T, class From, class To>
void rearrange(const LocalTensor<T>& dst, uint64_t count, const LocalTensor<T>& src, uint64_t srcCount, Index sizes,
               const From& from, const To& to, Site site) {
    const T* const in = classic::vectorSource(src, srcCount, site);
    T* const out = classic::vectorDestination(dst, count, site);
    T* const moved = new T[count]();
    for (uint32_t a = 0; a < sizes.a; ++a) {
        for (uint32_t b = 0; b < sizes.b; ++b) {
            for (uint32_t c = 0; c < sizes.c; ++c) {
                for (uint32_t d = 0; d < sizes.d; ++d) {
                    moved[to({a, b, c, d})] = in[from({a, b, c, d})];
                }
            }
        }
    }
    __builtin_memcpy(out, moved, count * sizeof(T));
    delete[] moved;
}

// A Transpose. The axes are B, N, S and H/N in the forms that start from NZ, and in the others the last three.
class Transposition {
    using Type = AscendC::TransposeType;

public:
    Transposition(Type type, const ConfusionTransposeTiling& tiling)
        : type_(type),
          sizes_(type >= Type::TRANSPOSE_ND2ND_ONLY
                     ? Index{1, isBatched() ? tiling.param0 : 1, tiling.param1, tiling.param2}
                     : Index{tiling.param1, tiling.param2, rowsIn(type, tiling), tiling.param3}),
          head_(alignUp(sizes_.d, kFractal)),
          heads_(alignUp(sizes_.b * sizes_.d, kFractal)) {}

    Index sizes() const { return sizes_; }
    bool isFromNz() const { return type_ < Type::TRANSPOSE_ND2ND_ONLY; }
    bool isBatched() const { return type_ >= Type::TRANSPOSE_ND2ND_021 && type_ <= Type::TRANSPOSE_ND2ND_210; }
    uint64_t sourceCount() const { return count(splitsHeads()); }
    uint64_t resultCount() const { return count(joinsHeads()); }

    uint64_t source(Index i) const {
        return !isFromNz() ? (i.b * sizes_.c + i.c) * sizes_.d + i.d : splitsHeads() ? joinedInNz(i) : apartInNz(i);
    }

    uint64_t result(Index i) const {
        const uint32_t row = i.a * sizes_.c + i.c;
        switch (type_) {
            case Type::TRANSPOSE_NZ2ND_0213:
                return (row * sizes_.b + i.b) * head_ + i.d;
            case Type::TRANSPOSE_NZ2NZ_0213:
                return row * sizes_.b * head_ + placeInNz(sizes_.b, i.b, i.d);
            case Type::TRANSPOSE_NZ2NZ_012_WITH_N:
                return apartInNz(i);
            case Type::TRANSPOSE_NZ2ND_012_WITH_N:
                return ((i.a * sizes_.b + i.b) * sizes_.c + i.c) * head_ + i.d;
            case Type::TRANSPOSE_NZ2ND_012_WITHOUT_N:
                return row * heads_ + i.b * sizes_.d + i.d;
            case Type::TRANSPOSE_NZ2NZ_012_WITHOUT_N:
                return joinedInNz(i);
            case Type::TRANSPOSE_ND2ND_102:
                return (i.c * sizes_.b + i.b) * sizes_.d + i.d;
            case Type::TRANSPOSE_ND2ND_210:
                return (i.d * sizes_.c + i.c) * sizes_.b + i.b;
            case Type::TRANSPOSE_ND2NZ_WITH_INTLV:
                return 2 * placeInNz(sizes_.c / 2, i.c / 2, i.d) + i.c % 2;
            default:
                return (i.b * sizes_.d + i.d) * sizes_.c + i.c;
        }
    }

private:
    // S, padded to whole fractals.
    static uint32_t rowsIn(Type type, const ConfusionTransposeTiling& tiling) {
        return type <= Type::TRANSPOSE_NZ2NZ_0213
                   ? tiling.param4
                   : kFractal * (type == Type::TRANSPOSE_NZ2NZ_012_WITH_N ? tiling.param7 : tiling.param6);
    }

    bool splitsHeads() const {
        return type_ == Type::TRANSPOSE_NZ2NZ_012_WITH_N || type_ == Type::TRANSPOSE_NZ2ND_012_WITH_N;
    }
    bool joinsHeads() const {
        return type_ == Type::TRANSPOSE_NZ2ND_012_WITHOUT_N || type_ == Type::TRANSPOSE_NZ2NZ_012_WITHOUT_N;
    }
    uint64_t count(bool isJoined) const {
        return uint64_t{sizes_.a} * sizes_.c * (isJoined ? heads_ : sizes_.b * (isFromNz() ? head_ : sizes_.d));
    }
    uint64_t apartInNz(Index i) const {
        return (i.a * sizes_.b + i.b) * sizes_.c * head_ + placeInNz(sizes_.c, i.c, i.d);
    }
    uint64_t joinedInNz(Index i) const {
        return i.a * sizes_.c * heads_ + placeInNz(sizes_.c, i.c, i.b * sizes_.d + i.d);
    }

    Type type_;
    Index sizes_;
    // H/N and H, padded to whole fractals.
    uint32_t head_;
    uint32_t heads_;
};

// A volume in one of TransData's formats. An index is N, C, D, and H and W as one.
struct Formatted {
    AscendC::DataFormat format;
    scratch::Volume volume;

    uint32_t strips() const { return divideUp(volume.channels, kFractal); }
    uint32_t batch() const {
        return format == AscendC::DataFormat::FRACTAL_Z_3D ? alignUp(volume.batch, kFractal) : volume.batch;
    }

    uint64_t count() const {
        const bool isPlain = format == AscendC::DataFormat::NCDHW;
        return uint64_t{batch()} * volume.depth *
               (isPlain ? volume.channels * alignUp(volume.area, kFractal) : strips() * kFractal * volume.area);
    }

    uint64_t operator()(Index i) const {
        if (format == AscendC::DataFormat::NCDHW) {
            return ((i.a * volume.channels + i.b) * volume.depth + i.c) * alignUp(volume.area, kFractal) + i.d;
        }
        const uint32_t inSample = (i.c * strips() + i.b / kFractal) * volume.area + i.d;
        const uint32_t strip = format == AscendC::DataFormat::NDC1HWC0
                                   ? i.a * volume.depth * strips() * volume.area + inSample
                                   : inSample * batch() + i.a;
        return strip * kFractal + i.b % kFractal;
    }
};

template <class Sizes>
scratch::Volume volumeOf(const Sizes& ncdhw) {
    using AscendC::Std::get;
    const auto size = [](auto axis) { return static_cast<uint32_t>(axis); };
    return {size(get<0>(ncdhw)), size(get<1>(ncdhw)), size(get<2>(ncdhw)), size(get<3>(ncdhw) * get<4>(ncdhw))};
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch& buffer,
               TransposeType type, const ConfusionTransposeTiling& tiling, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Transpose, T, Int8s | Words, Words)
    using namespace ascbuild;
    const math::Transposition form(type, tiling);
    const math::Index sizes = form.sizes();
    ASCBUILD_OPERANDS(Transpose, math::Operands(buffer, scratch::ofTranspose(type, sizes.c, sizeof(T)))
                                     .result(dst, form.resultCount())
                                     .source(src, form.sourceCount()))
    math::rearrange(
        dst, form.resultCount(), src, form.sourceCount(), sizes, [&](math::Index i) { return form.source(i); },
        [&](math::Index i) { return form.result(i); }, site);
}

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, TransposeType type,
               const ConfusionTransposeTiling& tiling, ASCBUILD_SITE) {
    AscendC::Transpose(dst, src, ascbuild::math::stack(), type, tiling, site);
}

// Its earlier name.
#define ASCBUILD_CONFUSION(room, ...)                                                                             \
    template <class T>                                                                                            \
    void ConfusionTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ TransposeType type, \
                            const ConfusionTransposeTiling& tiling, ASCBUILD_SITE) {                              \
        AscendC::Transpose(dst, src, room, type, tiling, site);                                                   \
    }
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_CONFUSION)
#undef ASCBUILD_CONFUSION

template <class From, class To>
struct TransDataParams {
    From srcLayout;
    To dstLayout;
};

template <ascbuild::Settings<TransDataConfig> config, class T, class From, class To>
void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch& buffer,
               const TransDataParams<From, To>& params, ASCBUILD_SITE) {
    ASCBUILD_TAKES(TransData, T, Int16s | F16 | BF16, Int16s | F16 | BF16)
    using namespace ascbuild;
    constexpr TransDataConfig settings = settingsOf<TransDataConfig, config>;
    scratch::Volume volume;
    if constexpr (settings.srcFormat == DataFormat::NCDHW) {
        volume = math::volumeOf(params.srcLayout.GetShape());
    } else {
        volume = math::volumeOf(params.dstLayout.GetShape());
    }
    const math::Formatted from{settings.srcFormat, volume}, to{settings.dstFormat, volume};
    ASCBUILD_OPERANDS(TransData, math::Operands(buffer, scratch::ofTransData(settings, volume))
                                     .result(dst, to.count())
                                     .source(src, from.count()))
    math::rearrange(dst, to.count(), src, from.count(), {volume.batch, volume.channels, volume.depth, volume.area},
                    from, to, site);
}

template <ascbuild::Settings<TransDataConfig> config, class T, class From, class To>
void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const TransDataParams<From, To>& params,
               ASCBUILD_SITE) {
    AscendC::TransData<config>(dst, src, ascbuild::math::stack(), params, site);
}

#undef ASCBUILD_SITE

}  // namespace AscendC
