// ascend950's forms of LoadData, SetFmatrix and Mmad whose parameters are packed as the instruction's own words.
#pragma once

#include <ascbuild/kernel/cube/intrinsics.h>

// As in a register, a value loses the bits that its field lacks.
#define ASCBUILD_FIELD(Type, Name, word, first, bits)                                           \
    void Set##Name(Type value) {                                                                \
        constexpr uint64_t mask = ~uint64_t{0} >> (64 - bits) << first;                         \
        words_[word] = (words_[word] & ~mask) | (static_cast<uint64_t>(value) << first & mask); \
    }                                                                                           \
    Type Get##Name() const { return static_cast<Type>(words_[word] >> first & ~uint64_t{0} >> (64 - bits)); }

namespace AscendC {

class Load2DBitModeParam {
public:
    Load2DBitModeParam() = default;
    Load2DBitModeParam(const LoadData2DParamsV2& params) {
        SetMStartPosition(params.mStartPosition);
        SetKStartPosition(params.kStartPosition);
        SetMStep(params.mStep);
        SetKStep(params.kStep);
        SetSrcStride(params.srcStride);
        SetDstStride(params.dstStride);
        SetIfTranspose(params.ifTranspose);
    }

    ASCBUILD_FIELD(uint64_t, Config0, 0, 0, 64)
    ASCBUILD_FIELD(uint32_t, MStartPosition, 0, 0, 16)
    ASCBUILD_FIELD(uint32_t, KStartPosition, 0, 16, 16)
    ASCBUILD_FIELD(uint16_t, MStep, 0, 32, 8)
    ASCBUILD_FIELD(uint16_t, KStep, 0, 40, 8)
    ASCBUILD_FIELD(uint64_t, Config1, 1, 0, 64)
    ASCBUILD_FIELD(int32_t, SrcStride, 1, 0, 16)
    ASCBUILD_FIELD(uint16_t, DstStride, 1, 16, 16)
    ASCBUILD_FIELD(bool, IfTranspose, 2, 0, 1)

private:
    uint64_t words_[3] = {};
};

class Load3DBitModeParam {
public:
    Load3DBitModeParam() = default;
    template <class T>
    Load3DBitModeParam(const LoadData3DParamsV2<T>& params) {
        SetKExtension(params.kExtension);
        SetMExtension(params.mExtension);
        SetKStartPt(params.kStartPt);
        SetMStartPt(params.mStartPt);
        SetStrideW(params.strideW);
        SetStrideH(params.strideH);
        SetFilterW(params.filterW);
        SetFilterH(params.filterH);
        SetDilationFilterW(params.dilationFilterW);
        SetDilationFilterH(params.dilationFilterH);
        SetFilterSizeW(params.filterSizeW);
        SetFilterSizeH(params.filterSizeH);
        SetTranspose(params.enTranspose);
        SetFMatrixCtrl(params.fMatrixCtrl);
        SetChannelSize(params.channelSize);
    }

    ASCBUILD_FIELD(uint64_t, Config0, 0, 0, 64)
    ASCBUILD_FIELD(uint16_t, KExtension, 0, 0, 16)
    ASCBUILD_FIELD(uint16_t, MExtension, 0, 16, 16)
    ASCBUILD_FIELD(uint16_t, KStartPt, 0, 32, 16)
    ASCBUILD_FIELD(uint16_t, MStartPt, 0, 48, 16)
    ASCBUILD_FIELD(uint64_t, Config1, 1, 0, 64)
    ASCBUILD_FIELD(uint8_t, StrideW, 1, 0, 6)
    ASCBUILD_FIELD(uint8_t, StrideH, 1, 6, 6)
    ASCBUILD_FIELD(uint8_t, FilterW, 1, 12, 8)
    ASCBUILD_FIELD(uint8_t, FilterH, 1, 20, 8)
    ASCBUILD_FIELD(uint8_t, DilationFilterW, 1, 28, 8)
    ASCBUILD_FIELD(uint8_t, DilationFilterH, 1, 36, 8)
    ASCBUILD_FIELD(bool, FilterSizeW, 1, 44, 1)
    ASCBUILD_FIELD(bool, FilterSizeH, 1, 45, 1)
    ASCBUILD_FIELD(bool, Transpose, 1, 46, 1)
    ASCBUILD_FIELD(bool, FMatrixCtrl, 1, 47, 1)
    ASCBUILD_FIELD(uint16_t, ChannelSize, 1, 48, 16)

private:
    uint64_t words_[2] = {};
};

class SetFMatrixBitModeParams {
public:
    SetFMatrixBitModeParams() = default;
    // As in the toolkit, it leaves out the paddings.
    template <class T>
    SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& params) {
        SetL1H(params.l1H);
        SetL1W(params.l1W);
    }

    ASCBUILD_FIELD(uint64_t, Config0, 0, 0, 64)
    ASCBUILD_FIELD(uint16_t, L1H, 0, 0, 16)
    ASCBUILD_FIELD(uint16_t, L1W, 0, 16, 16)
    void SetPadList(const uint8_t pads[4]) { __builtin_memcpy(reinterpret_cast<uint8_t*>(words_) + 4, pads, 4); }

private:
    uint64_t words_[1] = {};
};

class MmadBitModeParams {
public:
    MmadBitModeParams() = default;
    MmadBitModeParams(const MmadParams& params) {
        SetM(params.m);
        SetK(params.k);
        SetN(params.n);
        SetUnitFlag(params.unitFlag);
        SetDisableGemv(params.disableGemv);
        SetCmatrixSource(params.cmatrixSource);
        SetCmatrixInitVal(params.cmatrixInitVal);
    }

    ASCBUILD_FIELD(uint64_t, Config0, 0, 0, 64)
    ASCBUILD_FIELD(uint16_t, M, 0, 0, 12)
    ASCBUILD_FIELD(uint16_t, K, 0, 12, 12)
    ASCBUILD_FIELD(uint16_t, N, 0, 24, 12)
    ASCBUILD_FIELD(uint8_t, UnitFlag, 0, 55, 2)
    ASCBUILD_FIELD(bool, DisableGemv, 0, 61, 1)
    ASCBUILD_FIELD(bool, CmatrixSource, 0, 62, 1)
    ASCBUILD_FIELD(bool, CmatrixInitVal, 0, 63, 1)

    // Ours.
    MmadParams unpacked() const {
        MmadParams params(GetM(), GetN(), GetK(), GetUnitFlag(), GetCmatrixSource(), GetCmatrixInitVal());
        params.disableGemv = GetDisableGemv();
        return params;
    }

private:
    uint64_t words_[1] = {};
};

#undef ASCBUILD_FIELD

// The positions that are named count, and not the tensors' own.
template <TPosition to, TPosition from, class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load2DBitModeParam& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    loadRectangle({ascbuild::spaceAt(to), bytesOf(dst), ascbuild::spaceAt(from), bytesOf(src), kBits<T>, site},
                  {params.GetMStartPosition(), params.GetKStartPosition(), params.GetMStep(), params.GetKStep(),
                   static_cast<int16_t>(params.GetSrcStride()), params.GetDstStride(), params.GetIfTranspose(), 0});
}

template <TPosition to, TPosition from, class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load3DBitModeParam& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    loadImage(
        {ascbuild::spaceAt(to), bytesOf(dst), ascbuild::spaceAt(from), bytesOf(src), kBits<T>, site},
        {params.GetChannelSize(), params.GetKExtension(), params.GetMExtension(), params.GetKStartPt(),
         params.GetMStartPt(), params.GetStrideW(), params.GetStrideH(),
         params.GetFilterW() + 256 * params.GetFilterSizeW(), params.GetFilterH() + 256 * params.GetFilterSizeH(),
         params.GetDilationFilterW(), params.GetDilationFilterH(), params.GetTranspose(), params.GetFMatrixCtrl()},
        ascbuild::coreState<ImageRegisters>().repeat.dstStride);
}

// A template, so that a list in braces still means the unpacked parameters. So are those below.
template <class Packed, ascbuild::EnableIf<ascbuild::isSame<Packed, SetFMatrixBitModeParams>> = 0>
void SetFmatrix(const Packed& params, FmatrixMode mode, ascbuild::Site site = ascbuild::Site::here()) {
    if (params.GetL1H() != params.GetL1W()) {
        // The toolkit packs the height first here, and the width first for the same register elsewhere.
        ascbuild::unsupported("SetFmatrix with SetFMatrixBitModeParams, for an image that is not square", site);
    }
    ascbuild::cube::setImage(mode == FmatrixMode::FMATRIX_RIGHT, params.GetConfig0(), site);
}

// With a bias the sums never start from zero.
#define ASCBUILD_MMAD(Name)                                                                                            \
    template <class T, class U, class S, class Packed, class = decltype(&Packed::unpacked)>                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const Packed& params, \
              ascbuild::Site site = ascbuild::Site::here()) {                                                          \
        Name(dst, fm, filter, params.unpacked(), site);                                                                \
    }                                                                                                                  \
    template <class T, class U, class S, class V, class Packed, class = decltype(&Packed::unpacked)>                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,                       \
              const LocalTensor<V>& bias, const Packed& packed, ascbuild::Site site = ascbuild::Site::here()) {        \
        MmadParams params = packed.unpacked();                                                                         \
        params.cmatrixInitVal = false;                                                                                 \
        Name(dst, fm, filter, bias, params, site);                                                                     \
    }
ASCBUILD_MMAD(Mmad)
ASCBUILD_MMAD(MmadMx)
#undef ASCBUILD_MMAD

}  // namespace AscendC
