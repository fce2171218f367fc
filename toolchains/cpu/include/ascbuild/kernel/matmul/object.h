// The calls that describe a product, which are the same on a cube core and on a vector core.
#pragma once

#include <ascbuild/kernel/matmul/modules.h>
#include <ascbuild/kernel/matmul/product.h>

#define ASCBUILD_HERE ascbuild::Site site = ascbuild::Site::here()

namespace ascbuild::matmul {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;

template <class A, class B, class C, class Bias, const auto& kGiven, class Callbacks, class Policies, bool kIsClient>
class Object {
protected:
    using SrcA = typename A::T;
    using SrcB = typename B::T;
    using Dst = typename C::T;
    using BiasT = typename Bias::T;
    using Sum = SumOf<SrcA>;

    static constexpr MatmulConfig kConfig = AscendC::ToMatmulConfig(kGiven);
    static constexpr Policy kPolicy = Policies::POLICY::kKind;
    // Two vector cores then ask for one product together.
    static constexpr bool kSharesBoth = A::ibShare && B::ibShare;

    static_assert(keepsSchedule<typename Policies::POLICY>,
                  "ascbuild does not implement a MatmulPolicy that replaces a module other than CopyCubeOut");
    static_assert(!kConfig.intraBlockPartSum, "ascbuild does not implement MatmulConfig::intraBlockPartSum");
    static_assert(!kConfig.isCO1Shared, "ascbuild does not implement MatmulConfig::isCO1Shared");
    static_assert(!kConfig.enableStaticPadZeros || (A::pos == AscendC::TPosition::GM && B::pos == A::pos),
                  "ascbuild does not implement MatmulConfig::enableStaticPadZeros with an operand in UB or L1");
    static_assert(sizeof(SrcA) == sizeof(SrcB), "ascbuild does not implement a Matmul that dequantises B");
    ASCBUILD_CONSTRAINTS(Matmul, any)

    // A bias of the wrong dtype counts only if it is given: by default it has that of C.
    static constexpr bool kTakesBias = isSame<Sum, int32_t> ? isSame<BiasT, int32_t> : isFloating<BiasT>;

    static constexpr Kind<Sum> kKind{Description::of<A>(),
                                     Description::of<B>(),
                                     Description::of<C>(),
                                     Description::of<Bias>(),
                                     kConfig,
                                     kPolicy,
                                     decode<SrcA, Sum>,
                                     decode<SrcB, Sum>,
                                     decode<Conditional<kTakesBias, BiasT, Sum>, Sum>,
                                     encode<SrcA, Dst>,
                                     canQuantize<SrcA, Dst>,
                                     mustQuantize<SrcA, Dst>};

    static constexpr Hooks kCallbacks{Callbacks::CopyA1Ptr, Callbacks::CopyB1Ptr, Callbacks::DataCopyOutPtr};
    static constexpr bool kCallsOut = Callbacks::DataCopyOutPtr != nullptr;
    // The kernel has code of its own that takes sums to global memory.
    static constexpr bool kHandsOut = kCallsOut || Policies::kCopiesOut;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;

    // A constant tiling may do without `given`.
    void Init(const ::TCubeTiling* given, AscendC::TPipe* = nullptr, ASCBUILD_HERE) {
        Setup& setup = product_.setup;
        ::TCubeTiling& tiling = setup.tiling = given ? *given : ::TCubeTiling{};
        fix(tiling, kGiven);
        setup.origin = site;
        SetOrgShape(tiling.M, tiling.N, tiling.Ka, tiling.Kb);
        SetSingleShape(tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK);
        setup.bias = setup.quantVector = {};
        setup.hasQuantScalar = false;
        if constexpr (!kIsClient) {
            setup.callbacks = kCallbacks;
        }
        product_.forgetRoom(), l0c_.forget(), modules_.forgetRoom();
        product_.rewind();
    }

    void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) {
        Setup& setup = product_.setup;
        setup.orgM = m, setup.orgN = n, setup.orgKa = ka, setup.orgKb = kb, setup.orgKc = kc;
    }

    void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    void SetTail(int m = -1, int n = -1, int k = -1) {
        Setup& setup = product_.setup;
        const auto change = [&](int32_t& size, int32_t value) {
            if (value != -1 && value != size) {
                size = value;
                product_.rewind();
            }
        };
        change(setup.m, m), change(setup.n, n), change(setup.k, k);
    }

    void SetTensorA(const GlobalTensor<SrcA>& a, bool isTransposed = false) { take(true, placeOf(a), isTransposed); }
    void SetTensorB(const GlobalTensor<SrcB>& b, bool isTransposed = false) { take(false, placeOf(b), isTransposed); }
    void SetTensorA(const LocalTensor<SrcA>& a, bool isTransposed = false, ASCBUILD_HERE) {
        take(true, placeOf(a, copies_[0], site), isTransposed);
    }
    void SetTensorB(const LocalTensor<SrcB>& b, bool isTransposed = false, ASCBUILD_HERE) {
        take(false, placeOf(b, copies_[1], site), isTransposed);
    }
    // A is one row, all of this value.
    void SetTensorA(SrcA value) {
        take(true, {}, false);
        product_.setup.hasConstantA = true;
        product_.setup.constantA = static_cast<float>(value);
    }
    void SetTensorB(SrcB, ASCBUILD_HERE) { unsupported("Matmul::SetTensorB with a scalar", site); }

    void SetTensorScaleA(const GlobalTensor<fp8_e8m0_t>& scales, bool isTransposed = false) {
        takeScales(product_.setup.a, placeOf(scales), isTransposed);
    }
    void SetTensorScaleB(const GlobalTensor<fp8_e8m0_t>& scales, bool isTransposed = true) {
        takeScales(product_.setup.b, placeOf(scales), isTransposed);
    }
    void SetTensorScaleA(const LocalTensor<fp8_e8m0_t>& scales, bool isTransposed = false, ASCBUILD_HERE) {
        takeScales(product_.setup.a, placeOf(scales, copies_[0], site), isTransposed);
    }
    void SetTensorScaleB(const LocalTensor<fp8_e8m0_t>& scales, bool isTransposed = true, ASCBUILD_HERE) {
        takeScales(product_.setup.b, placeOf(scales, copies_[1], site), isTransposed);
    }
    void SetSparseIndex(const GlobalTensor<uint8_t>& index) { product_.setup.sparseIndex = placeOf(index); }

    void SetBias(const GlobalTensor<BiasT>& bias, ASCBUILD_HERE) { takeBias(placeOf(bias), site); }
    void SetBias(const LocalTensor<BiasT>& bias, ASCBUILD_HERE) { takeBias(placeOf(bias, copies_[2], site), site); }
    void DisableBias() { product_.setup.bias = {}; }
    void ClearBias() { DisableBias(); }

    void SetQuantScalar(uint64_t parameter) {
        product_.setup.quantScalar = parameter;
        product_.setup.hasQuantScalar = true;
        product_.setup.quantVector = {};
    }
    void SetQuantVector(const GlobalTensor<uint64_t>& parameters) { product_.setup.quantVector = placeOf(parameters); }
    void SetQuantVector(const LocalTensor<uint64_t>& parameters, ASCBUILD_HERE) {
        product_.setup.quantVector = Place::of(parameters, Pipe::Fix, site);
    }

    // The mode is that of SetHF32TransMode.
    void SetHF32(bool rounds = false, int32_t transMode = 0) {
        cube::MmadModes& modes = kIsClient ? product_.setup.modes : coreState<cube::MmadModes>();
        modes.usesHf32 = rounds;
        modes.tiesToZero = transMode == 1;
    }

    void SetUserDefInfo(uint64_t tiling) { product_.setup.callbackWords[0] = tiling; }
    template <class T>
    void SetSelfDefineData(T data) {
        static_assert(!__is_class(T), "ascbuild does not implement Matmul::SetSelfDefineData with a struct");
        product_.setup.callbackWords[1] = (uint64_t)data;
    }

    template <class T>
    void SetWorkspace(const T* start, int) {
        workspace_ = {reinterpret_cast<uint8_t*>(const_cast<T*>(start)), Space::Global, Pipe::Fix};
    }
    template <class T>
    void SetWorkspace(const GlobalTensor<T>& workspace) {
        SetWorkspace(workspace.GetPhyAddr(), 0);
    }
    // Our way to a product needs no room in UB.
    void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}

    void SetSubBlockIdx(uint8_t subBlock) { subBlock_ = subBlock; }
    uint8_t GetSubBlockIdx() const { return subBlock_; }

    // It gives back buffers of the cube, of which we hold none.
    void End() {}

protected:
    static Target targetOf(const Place& place, uint8_t atomic, bool isSequential, Site site) {
        ASCBUILD_CONSTRAINTS(Matmul_GetTensorC, target)
        return {place, static_cast<Atomic>(atomic), isSequential};
    }

    // On ascend950, one block then goes half to each vector core.
    static bool isSplit(const Place& place) { return classic::kIs950 && kSharesBoth && place.space == Space::Ub; }

    // Gives the latest block to the kernel's own code, in L0C.
    template <class Tensor>
    void handOut(const Tensor& c, uint8_t atomic, bool isSequential, Site site) {
        if (!product_.hasSums(site)) {
            return;
        }
        targetOf({}, atomic, isSequential, site);
        const StandIn standIn;
        const ::TCubeTiling& tiling = product_.setup.tiling;
        const auto sums = l0c_.template get<Sum>(alignUp(tiling.baseM, kFractal) * tiling.baseN * sizeof(Sum), site);
        handOver(PIPE_FIX, PIPE_M, site);
        product_.reveal(Place::of(sums, Pipe::Matrix, site), site);
        handOver(PIPE_M, PIPE_FIX, site);
        modules_.describe(product_.setup, subBlock_, site);
        using classic::Control;
        if constexpr (classic::atomicTypeOf<Dst> != classic::AtomicType::None) {
            if (atomic != 0) {
                classic::setAtomicType<Dst>();
                classic::control().set(Control::AtomicOperation, 2, atomic - 1);
            }
        }
        const Window& block = product_.block();
        const int32_t row = block.row / tiling.baseM, column = block.column / tiling.baseN;
        if constexpr (Policies::kCopiesOut) {
            typename Policies::CopyCubeOut& module = modules_;
            const int32_t high = divideUp(block.rows, kFractal), wide = divideUp(block.columns, kFractal);
            isSequential ? module.template Copy<true>(c, sums, row, column, block.rows, block.columns, high, wide)
                         : module.template Copy<false>(c, sums, row, column, block.rows, block.columns, high, wide);
        } else {
            callOut(c, sums, row, column, isSequential);
        }
        if (atomic != 0) {
            classic::control().set(Control::AtomicType, 3, 0);
        }
    }

    void callOut(const GlobalTensor<Dst>& c, const LocalTensor<Sum>& sums, int32_t row, int32_t column,
                 bool isSequential) {
        const Window& block = product_.block();
        const Setup& setup = product_.setup;
        AscendC::DataCopyOutParams params;
        params.curM = row, params.curN = column;
        params.cBurstNum = divideUp(block.columns, kFractal);
        params.burstLen = block.rows * kFractal * sizeof(Sum) / kBlockBytes;
        int64_t start;
        if constexpr (C::format == CubeFormat::NZ) {
            const int32_t height = isSequential ? alignUp(block.rows, kFractal) : setup.orgM;
            params.dstStride = height * kFractal * sizeof(Dst) / kBlockBytes;
            start = int64_t{block.column} * height + block.row * kFractal;
        } else {
            params.dstStride = isSequential ? block.columns : product_.pitchOfC();
            params.oriNSize = block.columns;
            start = int64_t{block.row} * params.dstStride + block.column;
        }
        typename Policies::MatmulQuantProcessor& quantizer = modules_;
        params.quantMode = quantizer.GetMatmulQuantMode();
        params.quantScalar = setup.quantScalar;
        if (LocalTensor<uint64_t> parameters; quantizer.IsPerChannelSenario()) {
            quantizer.CopyQuantTensor(parameters, column, block.columns);
            params.cbufWorkspaceAddr = (uint64_t)parameters.GetPhyAddr();
        }
        setup.callbacks.copyOut(c.GetPhyAddr(isSequential ? 0 : start), sums.template ReinterpretCast<int8_t>(),
                                &params, setup.callbackWords[0], setup.callbackWords[1]);
    }

    Product<Sum> product_{kKind};
    Place workspace_;
    uint8_t subBlock_ = 0;

private:
    static void fix(::TCubeTiling& tiling, const MatmulConfig& config) {
        if (config.basicM != 0 && config.basicN != 0 && config.basicK != 0) {
            tiling.baseM = config.basicM, tiling.baseN = config.basicN, tiling.baseK = config.basicK;
        }
    }
    static void fix(::TCubeTiling& tiling, const MatmulApiStaticTiling& constant) {
#define ASCBUILD_FIELD(Type, name) tiling.name = constant.name == -1 ? tiling.name : constant.name;
        ASCBUILD_CUBE_FIELDS(ASCBUILD_FIELD)
#undef ASCBUILD_FIELD
    }

    template <class T>
    static Place placeOf(const GlobalTensor<T>& tensor) {
        return Place::of(tensor, kIsClient ? Pipe::Fix : Pipe::Mte2);
    }

    template <class T>
    static Place placeOf(const LocalTensor<T>& tensor, Scratch<uint8_t>& copy, Site site) {
        Place place = Place::of(tensor, kIsClient ? Pipe::Fix : Pipe::Mte1, site);
        if (place.space != Space::Ub || kIsClient == onCube()) {
            if (place.space == Space::Ub && !kIsClient) {
                unsupported("a cube core's Matmul with an operand in UB", site);
            }
            return place;
        }
        place.pipe = Pipe::Mte3;
        // Before ascend950 it leaves UB now, for the workspace, so the kernel may reuse the tensor before it iterates.
        if (kIsClient && !classic::kIs950) {
            const uint32_t bytes = tensor.GetLength();
            handOver(PIPE_V, PIPE_MTE3, site);
            __builtin_memcpy(copy.reserve(bytes + 1, site), place.announce(Use::Read, 0, bytes, site), bytes);
            place.start = copy.data();
            place.copiedBytes = larger(bytes, 1);
        }
        return place;
    }

    void take(bool isLeft, const Place& place, bool isTransposed) {
        Input& input = isLeft ? product_.setup.a : product_.setup.b;
        input.place = place;
        input.isTransposed = isTransposed;
        product_.setup.hasConstantA &= !isLeft;
        product_.rewind();
    }

    void takeScales(Input& input, const Place& place, bool isTransposed) {
        input.scales = place;
        input.areScalesTransposed = isTransposed;
        product_.rewind();
    }

    void takeBias(const Place& place, Site site) {
        const bool works = kIsClient != onCube();
        ASCBUILD_CONSTRAINTS(Matmul_SetBias, any)
        product_.setup.bias = kConfig.enableSetBias ? place : Place{};
        product_.rewind();
    }

    Scratch<uint8_t> copies_[3];
    Policies modules_;
    Staging<AscendC::TPosition::CO1> l0c_;
};

}  // namespace ascbuild::matmul
