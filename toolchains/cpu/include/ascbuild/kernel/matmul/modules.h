// What a kernel's own way out of L0C, a callback or a policy's CopyCubeOut, is given and may ask.
#pragma once

#include <ascbuild/kernel/matmul/setup.h>

namespace AscendC {

struct DataCopyOutParams {
    uint8_t quantMode = 0;
    uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    // Never set, as our sums are whole before anything copies them.
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    int curM = 0, curN = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

namespace Impl::Detail {

// One Fixpipe of a block of C.
template <class A, class C, const auto& config, FixpipeParamsType>
struct FixpipeParamsUtil {
    using DstT = typename C::T;
    using SrcT = typename GetMmDstType<typename A::T>::Type;
    static constexpr FixpipeConfig kLayout{C::format == CubeFormat::NZ             ? CO2Layout::NZ
                                           : C::format == CubeFormat::COLUMN_MAJOR ? CO2Layout::COLUMN_MAJOR
                                                                                   : CO2Layout::ROW_MAJOR,
                                           PhyPosIsUB(C::pos)};

    FixpipeParamsUtil(int32_t columns, int32_t rows, int32_t strips, int32_t, int32_t, int32_t dstStride) {
        constexpr MatmulConfig kConfig = ToMatmulConfig(config);
        constexpr int32_t kUnit = C::format == CubeFormat::ND_ALIGN ? ONE_BLK_SIZE / sizeof(DstT) : 1;
        params_.isChannelSplit = C::format == CubeFormat::NZ && kConfig.isEnableChannelSplit;
        const bool takesStrips = C::format == CubeFormat::NZ && !params_.isChannelSplit;
        params_.nSize = takesStrips ? strips * BLOCK_CUBE : ascbuild::alignUp(columns, kUnit);
        params_.mSize = rows;
        params_.srcStride = ascbuild::alignUp<int32_t>(rows, BLOCK_CUBE);
        params_.dstStride = ascbuild::alignUp(dstStride, ascbuild::classic::kIs950 ? kUnit : 1);
        params_.reluEn = kConfig.enableRelu;
#if __NPU_ARCH__ == 3510
        if constexpr (C::format == CubeFormat::COLUMN_MAJOR) {
            params_.params = {1, 0, 0, 1};
        }
#endif
    }

    void SetQuantMode(QuantMode_t mode) { params_.quantPre = mode; }
    void SetQuantScalar(uint64_t parameter) { params_.deqScalar = parameter; }
    void SetCastMode() {
        if constexpr (IsSameTypeV<SrcT, float> && ascbuild::isFloat16<DstT>) {
            params_.quantPre = IsSameTypeV<DstT, half> ? F322F16 : F322BF16;
        }
    }

    template <class Tensor>
    void FixpipeOut(const Tensor& dst, const LocalTensor<SrcT>& sums, ascbuild::Site site = ascbuild::Site::here()) {
        ascbuild::cube::fixpipe<DstT>(dst, sums, nullptr, kLayout.format, params_, site);
    }
    template <class Tensor>
    void FixpipeOut(const Tensor& dst, const LocalTensor<SrcT>& sums, const LocalTensor<uint64_t>& parameters,
                    ascbuild::Site site = ascbuild::Site::here()) {
        ascbuild::cube::fixpipe<DstT>(dst, sums, parameters.data(), kLayout.format, params_, site);
    }

#if __NPU_ARCH__ == 3510
    void SetMcgShfMode(McgShfMode mode) { params_.dualDstCtl = static_cast<uint8_t>(mode); }
    void SetSubBlockId(uint8_t subBlock) { params_.subBlockId = subBlock; }

    FixpipeParamsArch3510<kLayout.format> params_;
#else
    FixpipeParamsV220 params_;
#endif
};

}  // namespace Impl::Detail
}  // namespace AscendC

namespace ascbuild::matmul {

template <class Sum, class Dst>
constexpr QuantMode_t quantModeOf(bool isByColumn) {
#define ASCBUILD_MODE(name) (isByColumn ? V##name : name)
    if (isSame<Sum, int32_t>) {
        return sizeof(Dst) == 1    ? ASCBUILD_MODE(REQ8)
               : isSame<Dst, half> ? ASCBUILD_MODE(DEQF16)
                                   : ASCBUILD_MODE(QS322BF16_PRE);
    }
    return isFloat8<Dst>             ? ASCBUILD_MODE(QF322FP8_PRE)
           : math::isHiFloat8<Dst>   ? ASCBUILD_MODE(QF322HIF8_PRE)
           : isSame<Dst, half>       ? ASCBUILD_MODE(QF322F16_PRE)
           : isSame<Dst, bfloat16_t> ? ASCBUILD_MODE(QF322BF16_PRE)
           : isSame<Dst, float>      ? ASCBUILD_MODE(QF322F32_PRE)
                                     : ASCBUILD_MODE(QF322B8_PRE);
#undef ASCBUILD_MODE
}

// The toolkit's modules that only answer questions, as one.
template <class Source, class Dst>
class Facts {
public:
    void describe(const Setup& setup, uint8_t subBlock, Site site) {
        setup_ = &setup, subBlock_ = subBlock, site_ = site;
    }
    void forgetRoom() { parameters_.forget(); }

    const Facts& GetTiling() const { return *this; }
#define ASCBUILD_TILING(Name, field) \
    int32_t Get##Name() const { return setup_->tiling.field; }
#define ASCBUILD_LAYOUT(X, S)                           \
    ASCBUILD_TILING(X##LayoutInfoB, X##LayoutInfoB)     \
    ASCBUILD_TILING(X##LayoutInfo##S, X##LayoutInfo##S) \
    ASCBUILD_TILING(X##LayoutInfoN, X##LayoutInfoN)     \
    ASCBUILD_TILING(X##LayoutInfoG, X##LayoutInfoG)
#define ASCBUILD_SHAPE(Name, field) \
    template <bool = false>         \
    int32_t Get##Name() const {     \
        return setup_->field;       \
    }
    // clang-format off
    ASCBUILD_TILING(M, M) ASCBUILD_TILING(N, N) ASCBUILD_TILING(Ka, Ka) ASCBUILD_TILING(Kb, Kb)
    ASCBUILD_TILING(BaseM, baseM) ASCBUILD_TILING(BaseN, baseN) ASCBUILD_TILING(BaseK, baseK)
    ASCBUILD_TILING(StepM, stepM) ASCBUILD_TILING(StepN, stepN) ASCBUILD_TILING(CLayoutInfoS2, CLayoutInfoS2)
    ASCBUILD_LAYOUT(A, S) ASCBUILD_LAYOUT(B, S) ASCBUILD_LAYOUT(C, S1)
    ASCBUILD_SHAPE(OrgM, orgM) ASCBUILD_SHAPE(OrgN, orgN) ASCBUILD_SHAPE(OrgKa, orgKa) ASCBUILD_SHAPE(OrgKb, orgKb)
    ASCBUILD_SHAPE(OrgKc, orgKc)
    // clang-format on
#undef ASCBUILD_SHAPE
#undef ASCBUILD_LAYOUT
#undef ASCBUILD_TILING

                        uint8_t GetSubBlockIdx() const {
        return subBlock_;
    }
    uint64_t GetUserDefineInfo() const { return setup_->callbackWords[0]; }
    uint64_t GetSelfDefineData() const { return setup_->callbackWords[1]; }

    bool IsPerChannelSenario() const { return canQuantize<Source, Dst> && setup_->quantVector.start; }
    bool IsQuantSenario() const {
        return IsPerChannelSenario() || (canQuantize<Source, Dst> && setup_->hasQuantScalar);
    }
    uint64_t GetQuantScalarValue() const { return setup_->quantScalar; }
    QuantMode_t GetMatmulQuantMode() const {
        return IsQuantSenario() ? quantModeOf<SumOf<Source>, Dst>(IsPerChannelSenario()) : NoQuant;
    }

    // Brings the parameters of a block's columns to L1. Those of the padding are zero.
    void CopyQuantTensor(AscendC::LocalTensor<uint64_t>& tensor, int32_t block, int32_t columns) {
        const int64_t room = GetBaseN() * sizeof(uint64_t), bytes = columns * sizeof(uint64_t);
        tensor = parameters_.template get<uint64_t>(room, site_);
        handOver(PIPE_FIX, PIPE_MTE2, site_);
        setup_->quantVector.use();
        const uint8_t* const given = setup_->quantVector.announce(Use::Read, block * room, bytes, site_);
        uint8_t* const copy = Place::of(tensor, Pipe::Mte2, site_).announce(Use::Write, 0, room, site_);
        __builtin_memcpy(__builtin_memset(copy, 0, room), given, bytes);
        handOver(PIPE_MTE2, PIPE_FIX, site_);
    }
    // The next block's parameters wait for the pipe Fix instead.
    void FreeQuantTensor(AscendC::LocalTensor<uint64_t>&) const {}

private:
    const Setup* setup_ = nullptr;
    uint8_t subBlock_ = 0;
    Site site_{nullptr, 0};
    Staging<AscendC::TPosition::A1> parameters_;
};

// The IMPL of a policy's modules.
template <template <const auto&, class...> class Of, const auto& config, class A, class B, class C, class Bias>
struct Modules : Of<config, Modules<Of, config, A, B, C, Bias>, A, B, C, Bias>::CopyCubeOut,
                 Of<config, Modules<Of, config, A, B, C, Bias>, A, B, C, Bias>::Context,
                 Facts<typename A::T, typename C::T> {
    using POLICY = Of<config, Modules, A, B, C, Bias>;
    using CopyCubeOut = typename POLICY::CopyCubeOut;
    using Context = typename POLICY::Context;
    using MatmulShapeInfo = Facts<typename A::T, typename C::T>;
    using MatmulShapeTiling = MatmulShapeInfo;
    using MatmulSubBlockInfo = MatmulShapeInfo;
    using MatmulUserDefineInfo = MatmulShapeInfo;
    using MatmulQuantProcessor = MatmulShapeInfo;

    static constexpr bool kCopiesOut = !isSame<CopyCubeOut, StockPolicy<Policy::Plain>::CopyCubeOut>;
};

}  // namespace ascbuild::matmul
