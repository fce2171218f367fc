// A Matmul that a cube core runs for itself. On a vector core its calls count blocks and do nothing else.
#pragma once

#include <ascbuild/kernel/matmul/object.h>

namespace ascbuild::matmul {

template <class A, class B, class C, class Bias, const auto& kGiven, class Callbacks, class Policies>
class OnCube : public Object<A, B, C, Bias, kGiven, Callbacks, Policies, false> {
    using Base = Object<A, B, C, Bias, kGiven, Callbacks, Policies, false>;
    using Base::handOut;
    using Base::kConfig;
    using Base::kHandsOut;
    using Base::product_;
    using typename Base::Dst;

public:
    // For REGIST_MATMUL_OBJ: whether this core goes on with the kernel.
    bool enrol(Site site, const ::TCubeTiling** = nullptr) { return cubeWorks(site); }

    template <bool sync = true>
    bool Iterate(bool accumulates = false, ASCBUILD_HERE) {
        static_assert(kConfig.scheduleType != ScheduleType::OUTER_PRODUCT || never<Choice<sync, A, B>>,
                      "ascbuild does not implement Matmul::Iterate with ScheduleType::OUTER_PRODUCT");
        resume(site);
        return product_.computeNext(accumulates, site);
    }
    template <bool sync = true, class T>
    bool Iterate(bool accumulates, const LocalTensor<T>& sums, ASCBUILD_HERE) {
        ASCBUILD_CONSTRAINTS(Matmul_Iterate, own)
        resume(site);
        return product_.computeNextInto(Place::of(sums, Pipe::Matrix, site), accumulates, site);
    }

    template <bool sync = true>
    void GetTensorC(const GlobalTensor<Dst>& c, uint8_t atomic = 0, bool isSequential = false, ASCBUILD_HERE) {
        if constexpr (kHandsOut) {
            handOut(c, atomic, isSequential, site);
        } else {
            product_.store(globalTarget(c, atomic, isSequential, site), site);
        }
    }
    template <bool sync = true>
    void GetTensorC(const LocalTensor<Dst>& c, uint8_t = 0, bool isSequential = false, ASCBUILD_HERE) {
        if constexpr (Policies::kCopiesOut) {
            handOut(c, 0, isSequential, site);
        } else if (C::pos != AscendC::TPosition::CO1 && cubeWorks(site)) {
            forEachTarget(c, isSequential, site, [&](const Target& target) { product_.store(target, site); });
        }
    }

    // As in the toolkit, a cube core's own call ignores the last three arguments.
    template <bool sync = true>
    void IterateAll(const GlobalTensor<Dst>& c, uint8_t atomic = 0, bool = false, bool = false, bool = false,
                    ASCBUILD_HERE) {
        begin(site);
        if constexpr (kHandsOut) {
            while (product_.computeNext(false, site)) {
                handOut(c, atomic, false, site);
            }
        } else {
            product_.computeAll(globalTarget(c, atomic, false, site), 0, false, site);
        }
    }
    template <bool sync = true>
    void IterateAll(const LocalTensor<Dst>& c, uint8_t = 0, ASCBUILD_HERE) {
        begin(site);
        if constexpr (C::pos == AscendC::TPosition::CO1) {
            for (Place next = Place::of(c, Pipe::Matrix, site); product_.computeNextInto(next, false, site);) {
                next = next.after(product_.packedSize(product_.block()) * sizeof(Dst));
            }
        } else {
            while (product_.computeNext(false, site)) {
                GetTensorC(c, 0, false, site);
            }
        }
    }

    void SetBatchNum(int32_t ofA, int32_t ofB) { batches_[0] = ofA, batches_[1] = ofB; }
    // How many matrices of a batch leave L0C together, which changes no result.
    void SetNBatchOutNum(int32_t) {}

    void IterateBatch(const GlobalTensor<Dst>& c, bool accumulates, uint8_t atomic, bool isSequential,
                      uint32_t strideA = 0, uint32_t strideB = 0, uint32_t = 0, ASCBUILD_HERE) {
        if (cubeWorks(site)) {
            product_.computeBatch(batchOf(strideA, strideB, accumulates, site),
                                  globalTarget(c, atomic, isSequential, site), site);
        }
    }
    void IterateBatch(const LocalTensor<Dst>& c, bool accumulates, uint8_t, bool isSequential, uint32_t strideA = 0,
                      uint32_t strideB = 0, uint32_t = 0, ASCBUILD_HERE) {
        if (cubeWorks(site)) {
            forEachTarget(c, isSequential, site, [&](const Target& target) {
                product_.computeBatch(batchOf(strideA, strideB, accumulates, site), target, site);
            });
        }
    }

private:
    // The core's own atomic mode holds, unless the call has one. That then leaves the core with none.
    static Target globalTarget(const GlobalTensor<Dst>& c, uint8_t atomic, bool isSequential, Site site) {
        using classic::Control;
        Control& control = classic::control();
        if (const uint64_t type = onCube() ? control.get(Control::AtomicType, 3) : 0; type != 0 && atomic != 0) {
            control.set(Control::AtomicType, 3, 0);
        } else if (type != 0) {
            ASCBUILD_CONSTRAINTS(Matmul_GetTensorC, mode)
            atomic = control.get(Control::AtomicOperation, 2) + 1;
        }
        return Base::targetOf(Place::of(c, Pipe::Fix), atomic, isSequential, site);
    }

    void resume(Site site) {
        if (!product_.isStarted()) {
            product_.start(cubeWorks(site), site);
        }
    }

    void begin(Site site) {
        const bool isFresh = !onCube() || !product_.isFinished();
        ASCBUILD_CONSTRAINTS(Matmul_IterateAll, cube)
        resume(site);
    }

    Batch batchOf(uint32_t strideA, uint32_t strideB, bool accumulates, Site site) const {
        if (kHandsOut) {
            unsupported("a batch Matmul with the callback DataCopyOut or a policy's CopyCubeOut", site);
        }
        const ::TCubeTiling& tiling = product_.setup.tiling;
        const bool isWhole = A::layout == LayoutMode::NORMAL && kConfig.batchMode != BatchMode::BATCH_LESS_THAN_L1;
        const uint32_t ofA = batches_[0] ? batches_[0] : isWhole ? tiling.ALayoutInfoB : tiling.BatchNum;
        const uint32_t ofB = batches_[1] ? batches_[1] : isWhole ? tiling.BLayoutInfoB : tiling.BatchNum;
        return {ofA, ofB, strideA, strideB, accumulates};
    }

    // A tensor in UB stands for the same bytes of one of the cube's vector cores, or of both.
    template <class Write>
    void forEachTarget(const LocalTensor<Dst>& c, bool isSequential, Site site, Write write) {
        const Place place = Place::of(c, Pipe::Fix, site);
        if (place.space != Space::Ub) {
            return write({place, Atomic::None, isSequential});
        }
        if (!classic::kIs950) {
            unsupported("a cube core's Matmul with its result in UB, before ascend950", site);
        }
        const bool isSplit = Base::isSplit(place);
        for (int32_t half = 0; half <= isSplit; ++half) {
            uint8_t* const start = ubOfVector(place.start, isSplit ? half : Base::subBlock_, site);
            write({{start, Space::Ub, Pipe::Fix}, Atomic::None, isSequential, isSplit ? half : -1});
        }
    }

    uint32_t batches_[2] = {};
};

}  // namespace ascbuild::matmul
