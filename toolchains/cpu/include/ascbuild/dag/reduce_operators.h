// The built-in reductions. ReduceSch calls PadValue, Compute, UpdateCache and BisectionPreHandle on the DAG's own
// functor, so a subclass may replace any of them.
#pragma once

#include <ascbuild/dag/graph.h>
#include <ascbuild/dag/reduce_data.h>

#ifdef __CCE_AICORE__
#include <ascbuild/dag/kernel_util.h>

namespace Ops::Base::Vec {

constexpr uint16_t VL_LEN = GetVRegSize();
constexpr uint16_t BLOCK_SIZE = GetUbBlockSize();

template <class T>
constexpr bool IsB64() {
    return ascbuild::isOneOf<T, int64_t, uint64_t>;
}

// Fills the spare columns of a tile where they would enter a result.
template <const auto& registerTrait, bool blockPad, class Pattern, class Input, class T, class S, class P>
void DoPadding(T* tile, T value, S& shape, P& padding, ascbuild::Site site = ascbuild::Site::here()) {
    for (ASCBUILD_TURNS(lanes) int64_t row = 0; !Pattern::TailA && row < shape.value[0]; ++row) {
        T* spare = tile + row * shape.value[1] + padding.burstPaddingStart;
        ascbuild::writeUb(spare, padding.burstPaddingLen, ascbuild::Pipe::Vector, site);
        for (ASCBUILD_TURNS(lanes) int32_t i = 0; i < padding.burstPaddingLen; ++i) {
            spare[i] = value;
        }
    }
}

}  // namespace Ops::Base::Vec

namespace ascbuild::dag {

template <class T>
constexpr T extreme(bool highest) {
    if constexpr (isFloating<T>) {
        return T(highest ? __builtin_inff() : -__builtin_inff());
    } else {
        const auto lowest = static_cast<uint64_t>(isSignedInteger<T>) << (8 * sizeof(T) - 1);
        return static_cast<T>(highest ? ~lowest : lowest);
    }
}

template <class T, class Combine>
class Reduction : public Vec::ReduceOp<T> {
    using Tile = AscendC::LocalTensor<T>;

public:
    // The value that changes no result.
    template <class U>
    U GetPaddingValue() {
        if constexpr (isOneOf<Combine, instruction::Max, instruction::Min>) {
            return extreme<U>(isSame<Combine, instruction::Min>);
        } else {
            return U(isSame<Combine, instruction::Mul> ? 1 : 0);
        }
    }

    template <class Pattern, class Input, class S, class P>
    void PadValue(const Tile& tile, S& shape, P& padding) {
        Vec::DoPadding<kVectorBytes, true, Pattern, Input>(tile.data(), GetPaddingValue<T>(), shape, padding);
    }

    // Reduces one tile, which it overwrites.
    template <class Pattern>
    void Compute(Ops::Base::ReduceOpTmpl::Shape<2>& shape, const Tile& dst, const Tile& src) {
        const int64_t rows = shape.value[0];
        const int64_t pitch = shape.value[1];
        readUb(src.data(), rows * pitch, Pipe::Vector, Site::here());
        T* values = writeUb(src.data(), rows * pitch, Pipe::Vector, Site::here());
        T* results = writeUb(dst.data(), Pattern::TailA ? pitch : rows, Pipe::Vector, Site::here());
        if constexpr (Pattern::TailA) {
            fold(values, rows, pitch);
            __builtin_memcpy(results, values, pitch * sizeof(T));
        } else {
            for (ASCBUILD_TURNS(rows) int64_t row = 0; row < rows; ++row) {
                fold(values + row * pitch, pitch, 1);
                results[row] = values[row * pitch];
            }
        }
    }

    // Level N of the cache holds the result of 2^N tiles. Tile `index` carries as a binary counter does.
    template <class Pattern, class S>
    void UpdateCache(const Tile& cache, const Tile& partial, int64_t index, S& shape) {
        const int32_t count = shape.value[Pattern::TailA ? 1 : 0];
        const uint32_t stride = alignUp<uint32_t>(count, kVectorBytes / sizeof(T));
        uint32_t level = 0;
        for (; index >> level & 1; ++level) {
            BisectionPreHandle(partial, cache[level * stride], partial, count);
            AscendC::PipeBarrier<PIPE_V>();
        }
        Vec::Copy<T>(cache[level * stride], partial, count);
    }

    void BisectionPreHandle(const Tile& dst, const Tile& left, const Tile& right, const int32_t& count) {
        map(Combine{}, count, dst, left, right);
    }

private:
    // Combines `count` slices of `width` into the first, by halves, so that rounding error grows with log(count).
    static void fold(T* values, int64_t count, int64_t width) {
        while (count > 1) {
            const int64_t kept = divideUp(count, 2);
            const T* upper = values + kept * width;
            for (ASCBUILD_TURNS(lanes) int64_t i = 0; i < (count - kept) * width; ++i) {
                values[i] = Combine{}(values[i], upper[i]);
            }
            count = kept;
        }
    }
};

}  // namespace ascbuild::dag

#define ASCBUILD_REDUCTION(Combine) ascbuild::dag::Reduction<T, ascbuild::instruction::Combine>
#else
#define ASCBUILD_REDUCTION(Combine) ReduceOp<T>
#endif

namespace Ops::Base::Vec {

using namespace ReduceOpTmpl;

template <class T>
class ReduceSumOp : public ASCBUILD_REDUCTION(Add) {};
template <class T>
class ReduceProdOp : public ASCBUILD_REDUCTION(Mul) {};
template <class T>
class ReduceMaxOp : public ASCBUILD_REDUCTION(Max) {};
template <class T>
class ReduceMinOp : public ASCBUILD_REDUCTION(Min) {};
// For operands that are 0 or 1.
template <class T>
class ReduceAnyOp : public ReduceMaxOp<T> {};
template <class T>
class ReduceAllOp : public ReduceMinOp<T> {};

}  // namespace Ops::Base::Vec

#undef ASCBUILD_REDUCTION
