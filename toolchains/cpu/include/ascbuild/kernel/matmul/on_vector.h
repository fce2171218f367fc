// A Matmul that a vector core asks of its cube core. Here it does the work itself, on the pipe Fix, which a vector core
// does not have: so only the Matmul's own waits order that work, and a result that is used too early is a finding.
#pragma once

#include <ascbuild/kernel/matmul/object.h>
#include <ascbuild/kernel/matmul/registry.h>

namespace ascbuild::matmul {

// Where the two vector cores of each AI core meet, when they ask for one product together.
class Partners {
public:
    // What each has done so far comes before what either does next. The second gets the first's `setup`, if any.
    static void meet(Setup* setup, Site site) {
        if (vectorsPerCube() < 2) {
            return;
        }
        if (core().block >= kMaxSlots / 2) {
            unsupported("a Matmul that shares A and B, on more blocks than a chip has cores", site);
        }
        Pair& pair = launchState<Partners>().pairs_[core().block];
        const uint32_t own = core().subBlock, round = ++pair.arrivals[own];
        Setup& shared = pair.setups[round % 2];
        if (setup && own == 0) {
            shared = *setup;
        }
        handOver(PIPE_MTE3, PIPE_S, site);
        classic::order(Ordering::Arrive, {PIPE_S, PIPE_S}, &pair.signals[own], site);
        if (!waitUntil([&] { return pair.arrivals[1 - own] >= round; })) {
            fault("deadlock", site,
                  "a Matmul whose A and B are both shared waits for the other vector core, which does not make this "
                  "call; make it on both");
        }
        classic::order(Ordering::Meet, {PIPE_S, PIPE_S}, &pair.signals[1 - own], site);
        if (setup && own == 1) {
            *setup = shared;
        }
    }

private:
    struct Pair {
        uint32_t arrivals[2] = {}, signals[2] = {};
        Setup setups[2];
    };

    Pair pairs_[kMaxSlots / 2];
};

template <class A, class B, class C, class Bias, const auto& kGiven, class Callbacks, class Policies>
class OnVector : public Object<A, B, C, Bias, kGiven, Callbacks, Policies, true> {
    using Base = Object<A, B, C, Bias, kGiven, Callbacks, Policies, true>;
    using Base::kCallbacks;
    using Base::kCallsOut;
    using Base::kConfig;
    using Base::kSharesBoth;
    using Base::product_;
    using Base::workspace_;
    using typename Base::Dst;

    static_assert(!Policies::kCopiesOut,
                  "ascbuild does not implement a policy's CopyCubeOut without ASCENDC_CUBE_ONLY");
    static_assert(!kConfig.enableMixDualMaster,
                  "ascbuild does not implement MatmulConfig::enableMixDualMaster without ASCENDC_CUBE_ONLY");
    static_assert(!kSharesBoth || (A::pos != AscendC::TPosition::VECOUT && B::pos != AscendC::TPosition::VECOUT &&
                                   Bias::pos != AscendC::TPosition::VECOUT),
                  "ascbuild does not implement a Matmul that shares A and B, with an operand in UB");

public:
    // For REGIST_MATMUL_OBJ: whether this core goes on with the kernel. A cube core would only serve from here on.
    bool enrol(Site site, const ::TCubeTiling** tiling = nullptr) {
        Registry::Entry* const served = Registry::next();
        if (cubeWorks(site)) {
            ASCBUILD_CONSTRAINTS(REGIST_MATMUL_OBJ, cube)
            Registry::give(served, kCallbacks, tiling ? *tiling : nullptr);
            return false;
        }
        ASCBUILD_CONSTRAINTS(REGIST_MATMUL_OBJ, vector)
        const bool lacksTiling = tiling && !*tiling;
        if (lacksTiling || kCallbacks.copyA || kCallbacks.copyB || kCallsOut) {
            Registry::await(served, site);
            product_.setup.callbacks = served->callbacks;
            if (lacksTiling && served->hasTiling) {
                *tiling = &served->tiling;
            }
        }
        Base::subBlock_ = core().subBlock;
        return isEnrolled_ = true;
    }

    // The first asynchronous call asks for all blocks. They go to the workspace or, with none, wait in the cube.
    template <bool sync = true>
    bool Iterate(bool accumulates = false, ASCBUILD_HERE) {
        ASCBUILD_CONSTRAINTS(Matmul_Iterate, vector)
        if (onCube()) {
            return false;
        }
        if (!product_.isStarted()) {
            start(site);
            isAsynchronous_ = !sync, accumulates_ = accumulates, asked_ = taken_ = 0;
            if (!sync && workspace_.start) {
                if constexpr (kSharesBoth) {
                    unsupported("an asynchronous Matmul::Iterate that shares A and B, with a workspace", site);
                }
                refuseCallingOut("an asynchronous Matmul::Iterate with the callback DataCopyOut", site);
                product_.computeAll({workspace_, Atomic::None, true}, baseSize(), accumulates, site);
            }
        }
        if (isAsynchronous_) {
            return asked_++ < product_.blocks();
        }
        return product_.computeNext(accumulates, site);
    }

    template <bool sync = true>
    void GetTensorC(const GlobalTensor<Dst>& c, uint8_t atomic = 0, bool isSequential = false, ASCBUILD_HERE) {
        if (onCube()) {
            return;
        }
        if (isAsynchronous_ && workspace_.start) {
            unsupported("Matmul::GetTensorC to global memory after an asynchronous Iterate with a workspace", site);
        }
        const Target target = Base::targetOf(Place::of(c, Pipe::Fix), atomic, isSequential, site);
        catchUp(site);
        send(site);
        if constexpr (kCallsOut) {
            if (writesGlobal()) {
                Base::handOut(c, atomic, isSequential, site);
            }
        } else if (writesGlobal()) {
            product_.store(target, site);
        }
        if (sync || isAsynchronous_) {
            await(site);
        }
    }

    // With `pads`, it takes `height` rows of `width` from the workspace, and fills each out to a block with zeros.
    template <bool sync = true, bool pads = false>
    void GetTensorC(const LocalTensor<Dst>& c, uint8_t = 0, bool isSequential = false, uint32_t height = 0,
                    uint32_t width = 0, uint32_t srcGap = 0, uint32_t dstGap = 0, ASCBUILD_HERE) {
        if (onCube()) {
            return;
        }
        if constexpr (pads) {
            if (!isAsynchronous_ || !workspace_.start) {
                unsupported("Matmul::GetTensorC with doPad, except from a workspace", site);
            }
            const uint8_t filler = alignUp<uint32_t>(width, kBlockBytes / sizeof(Dst)) - width;
            AscendC::DataCopyPad(c, nextInWorkspace(baseSize(), product_.blocks(), site),
                                 AscendC::DataCopyParams(height, width * sizeof(Dst), srcGap, dstGap),
                                 AscendC::DataCopyPadParams(true, 0, filler, 0), site);
            return WaitGetTensorC(site);
        }
        if (isAsynchronous_ && workspace_.start) {
            AsyncGetTensorC(c, site);
            return WaitGetTensorC(site);
        }
        catchUp(site);
        intoLocal(c, isSequential, site, [&](const Target& target) { product_.store(target, site); });
    }

    // The tensor in UB gets as much of the one in global memory as it holds.
    template <bool sync = true>
    void GetTensorC(const GlobalTensor<Dst>& c, const LocalTensor<Dst>& copy, uint8_t atomic = 0,
                    bool isSequential = false, ASCBUILD_HERE) {
        GetTensorC<sync>(c, atomic, isSequential, site);
        fetch(copy, Place::of(c, Pipe::Mte2), {0, 1, 0, static_cast<int32_t>(copy.GetSize())}, 0, site);
        WaitGetTensorC(site);
    }

    template <bool sync = true>
    GlobalTensor<Dst> GetTensorC(uint8_t = 0, bool = false, ASCBUILD_HERE) {
        return nextInWorkspace(baseSize(), product_.blocks(), site);
    }

    void AsyncGetTensorC(const LocalTensor<Dst>& c, ASCBUILD_HERE) {
        const Place block = Place::of(nextInWorkspace(baseSize(), product_.blocks(), site), Pipe::Mte2);
        if (!onCube()) {
            const int64_t size = smaller<int64_t>(product_.packedSize(product_.blockAt(taken_ - 1)), c.GetSize());
            fetch(c, block, {0, 1, 0, static_cast<int32_t>(size)}, 0, site);
        }
    }
    void WaitGetTensorC(ASCBUILD_HERE) { handOver(PIPE_MTE2, PIPE_V, site); }

    // With `isFake`, it only keeps step with the other vector core.
    template <bool sync = true>
    void IterateAll(const GlobalTensor<Dst>& c, uint8_t atomic = 0, bool isSequential = false, bool isAwaited = false,
                    bool isFake = false, ASCBUILD_HERE) {
        if (onCube()) {
            return;
        }
        if (!isFake) {
            const Target target = Base::targetOf(Place::of(c, Pipe::Fix), atomic, isSequential, site);
            startAll(site);
            if constexpr (kCallsOut) {
                for (int64_t block = 0; writesGlobal() && product_.computeNext(false, site); ++block) {
                    Base::handOut(c[isSequential * block * baseSize()], atomic, isSequential, site);
                }
            } else if (writesGlobal()) {
                product_.computeAll(target, isSequential ? baseSize() : 0, false, site);
            }
        }
        conclude(sync, isAwaited, site);
    }

    template <bool sync = true>
    void IterateAll(const LocalTensor<Dst>& c, uint8_t = 0, bool = false, bool isAwaited = false, ASCBUILD_HERE) {
        if (!onCube()) {
            startAll(site);
            const auto write = [&](const Target& target) { product_.computeAll(target, 0, false, site); };
            intoLocal(c, false, site, write, sync || !classic::kIs950);
            awaited_ += !sync && isAwaited;
        }
    }

    void WaitIterateAll(ASCBUILD_HERE) {
        if (!onCube()) {
            ASCBUILD_CONSTRAINTS(Matmul_WaitIterateAll, any)
            --awaited_;
            await(site);
        }
    }
    void WaitIterateBatch(ASCBUILD_HERE) { WaitIterateAll(site); }

    template <bool sync = true, bool isAwaited = false>
    void IterateBatch(const GlobalTensor<Dst>& c, uint32_t ofA, uint32_t ofB, bool isSequential, uint32_t strideA = 0,
                      uint32_t strideB = 0, uint32_t = 0, bool accumulates = false, uint8_t atomic = 0, ASCBUILD_HERE) {
        if (!onCube()) {
            const Target target = Base::targetOf(Place::of(c, Pipe::Fix), atomic, isSequential, site);
            computeBatches(1, {ofA, ofB, strideA, strideB, accumulates}, target, site);
            conclude(sync, isAwaited, site);
        }
    }

    template <bool sync = true>
    void IterateBatch(const LocalTensor<Dst>& c, uint32_t ofA, uint32_t ofB, bool isSequential, uint32_t strideA = 0,
                      uint32_t strideB = 0, uint32_t = 0, bool accumulates = false, uint8_t = 0, ASCBUILD_HERE) {
        if (!onCube()) {
            intoLocal(c, isSequential, site, [&](const Target& target) {
                computeBatches(1, {ofA, ofB, strideA, strideB, accumulates}, target, site);
            });
        }
    }

    template <bool sync = true, bool isAwaited = false>
    void IterateNBatch(uint32_t calls, uint32_t ofA, uint32_t ofB, bool isSequential, uint32_t strideA = 0,
                       uint32_t strideB = 0, uint32_t = 0, bool accumulates = false, uint8_t atomic = 0,
                       ASCBUILD_HERE) {
        if (!onCube()) {
            ASCBUILD_CONSTRAINTS(Matmul_IterateNBatch, any)
            const Target target = Base::targetOf(workspace_, atomic, isSequential, site);
            computeBatches(calls, {ofA, ofB, strideA, strideB, accumulates}, target, site);
            isAsynchronous_ = !sync, asked_ = calls, taken_ = 0;
            conclude(sync, isAwaited, site);
        }
    }

    template <bool sync = true>
    GlobalTensor<Dst> GetBatchTensorC(uint32_t ofA, uint32_t ofB, bool = false, ASCBUILD_HERE) {
        const ::TCubeTiling& tiling = product_.setup.tiling;
        return nextInWorkspace(int64_t{larger(ofA, ofB)} * tiling.singleCoreM * tiling.singleCoreN, asked_, site);
    }

    // The tensor has the layout of C.
    template <bool sync = true>
    void GetBatchTensorC(const LocalTensor<Dst>& c, uint32_t ofA, uint32_t ofB, bool = false, ASCBUILD_HERE) {
        nextInWorkspace(0, asked_, site);
        if (onCube()) {
            return;
        }
        const ::TCubeTiling& tiling = product_.setup.tiling;
        const int64_t results = product_.resultsOf({ofA, ofB});
        Place first = workspace_.after(product_.startOfResult((taken_ - 1) * results, Space::Global) * sizeof(Dst));
        first.pipe = Pipe::Mte2;
        const int32_t size = product_.startOfResult(1, Space::Global) * results;
        if constexpr (Base::kKind.c.interleavesBatches()) {
            const int32_t width = results * product_.writtenWidth(tiling.singleCoreN);
            fetch(c, first, {0, tiling.singleCoreM, 0, width}, product_.axesOfC().pitch(C::layout), site);
        } else {
            fetch(c, first, {0, 1, 0, size}, 0, site);
        }
        WaitGetTensorC(site);
    }

    template <bool sync = true>
    GlobalTensor<Dst> GetBatchC(uint32_t ofA, uint32_t ofB, bool = false, ASCBUILD_HERE) {
        return GetBatchTensorC(ofA, ofB, false, site);
    }
    template <bool sync = true>
    void GetBatchC(const LocalTensor<Dst>& c, uint32_t ofA, uint32_t ofB, bool = false, ASCBUILD_HERE) {
        GetBatchTensorC(c, ofA, ofB, false, site);
    }

private:
    int64_t baseSize() const { return int64_t{product_.setup.tiling.baseM} * product_.setup.tiling.baseN; }
    static bool writesGlobal() { return !kSharesBoth || core().subBlock == 0; }

    // A request follows what the core has copied out. A copy into L1 is an earlier request to the same cube core.
    void send(Site site) {
        ASCBUILD_CONSTRAINTS(Matmul_Iterate, request)
        const Setup& setup = product_.setup;
        handOver(PIPE_S, PIPE_FIX, site);
        handOver(PIPE_MTE3, PIPE_FIX, site);
        const Place* const places[] = {&setup.a.place,  &setup.b.place, &setup.a.scales,
                                       &setup.b.scales, &setup.bias,    &setup.quantVector};
        for (const Place* place : places) {
            if (place->space == Space::L1) {
                handOver(PIPE_MTE2, PIPE_FIX, site);
            }
        }
    }

    void await(Site site) {
        handOver(PIPE_FIX, PIPE_S, site);
        if constexpr (kSharesBoth) {
            Partners::meet(nullptr, site);
        }
    }

    void conclude(bool isSynchronous, bool isAwaited, Site site) {
        isSynchronous ? await(site) : void(awaited_ += isAwaited);
    }

    // Each request carries its own bias, so the next has none unless SetBias is called again.
    void start(Site site) {
        if constexpr (kSharesBoth) {
            Partners::meet(&product_.setup, site);
        }
        send(site);
        product_.start(true, site);
        Base::DisableBias();
    }

    void startAll(Site site) {
        const bool isFresh = !product_.isStarted();
        ASCBUILD_CONSTRAINTS(Matmul_IterateAll, vector)
        isAsynchronous_ = false;
        start(site);
    }

    static void refuseCallingOut(const char* what, Site site) {
        if (kCallsOut) {
            unsupported(what, site);
        }
    }

    void computeBatches(uint32_t calls, Batch batch, const Target& target, Site site) {
        refuseCallingOut("a batch Matmul with the callback DataCopyOut", site);
        send(site);
        for (; batch.first < calls; ++batch.first) {
            product_.computeBatch(batch, target, site);
        }
        Base::DisableBias();
    }

    // Computes a block that has been waiting in the cube.
    void catchUp(Site site) {
        if (isAsynchronous_) {
            const bool isAsked = product_.computeNext(accumulates_, site);
            ASCBUILD_CONSTRAINTS(Matmul_GetTensorC, asked)
        }
    }

    // On ascend950 the cube writes to UB. Before, the result goes through global memory, and the core copies it in.
    template <class Write>
    void intoLocal(const LocalTensor<Dst>& c, bool isSequential, Site site, Write write, bool waits = true) {
        refuseCallingOut("a Matmul with the callback DataCopyOut and its result in UB", site);
        Place place = Place::of(c, Pipe::Fix, site);
        const bool isCopiedIn = !classic::kIs950 && place.space == Space::Ub;
        place.pipe = isCopiedIn ? Pipe::Mte2 : Pipe::Fix;
        send(site);
        if (!isCopiedIn) {
            handOver(PIPE_V, PIPE_FIX, site);
        }
        const int32_t half = Base::isSplit(place) ? core().subBlock : -1;
        write({place, Atomic::None, isSequential, half});
        if (waits) {
            await(site);
        }
        if (isCopiedIn) {
            WaitGetTensorC(site);
        }
    }

    // The next of `count` results of an asynchronous call, once it is there.
    GlobalTensor<Dst> nextInWorkspace(int64_t size, int64_t count, Site site) {
        GlobalTensor<Dst> result;
        if (!onCube()) {
            const bool isAsked = isAsynchronous_ && workspace_.start && taken_ < count;
            ASCBUILD_CONSTRAINTS(Matmul_GetTensorC, asked)
            await(site);
            result.SetGlobalBuffer(reinterpret_cast<Dst*>(workspace_.start) + taken_++ * size, size);
        }
        return result;
    }

    // Copies to UB, where the rows keep their pitch.
    static void fetch(const LocalTensor<Dst>& c, const Place& from, const Window& part, int64_t pitch, Site site) {
        const int64_t step = pitch * sizeof(Dst);
        const classic::Rows rows{static_cast<uint32_t>(part.rows), part.columns * sizeof(Dst), step, step};
        classic::copyIn(c.data(), from.start, rows, {sizeof(Dst)}, site);
    }

    // Of the results of an asynchronous call: how many Iterate has promised, and how many the kernel has taken.
    int64_t asked_ = 0, taken_ = 0;
    // The asynchronous calls that a wait is still to come for.
    int32_t awaited_ = 0;
    bool isEnrolled_ = false, isAsynchronous_ = false, accumulates_ = false;
};

}  // namespace ascbuild::matmul
