// The loop that applies an instruction to many lanes, and the list of those that the simulator has ready.
#pragma once

#include <ascbuild/kernel/instructions.h>
#include <ascbuild/kernel/routines.h>

// Comes before a loop whose turns do not depend on each other, though its result may be one of its sources.
#if defined(ASCBUILD_ROUTINES) && defined(__clang__)
#define ASCBUILD_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif !defined(__clang__)
#define ASCBUILD_INDEPENDENT _Pragma("GCC ivdep")
#else
#define ASCBUILD_INDEPENDENT
#endif

// Kernels are compiled with little inlining, and a loop with a call in it does not vectorise.
#define ASCBUILD_LANE_LOOP __attribute__((noinline, flatten))

namespace ascbuild {

template <class Function, class Out, class... In>
void computeLanes(Function function, uint32_t count, Out* out, const In*... in) {
    // A trip count that is a known multiple needs no scalar tail.
    const uint64_t end = (count + (kLaneGroup - 1)) & ~(kLaneGroup - 1);
    ASCBUILD_INDEPENDENT
    for (ASCBUILD_TURNS(lanes) uint64_t lane = 0; lane < end; ++lane) {
        out[lane] = function(in[lane]...);
    }
}

template <class Function, class Out, class... In>
struct Loop {
    __attribute__((flatten)) static void run(const void* function, void* const* vectors, uint32_t count) {
        // Braces evaluate in order, which a call's arguments do not.
        Call{*static_cast<const Function*>(function), count, static_cast<Out*>(*vectors),
             static_cast<const In*>(*++vectors)...};
    }

private:
    struct Call {
        Call(const Function& function, uint32_t count, Out* out, const In*... in) {
            ascbuild::computeLanes(function, count, out, in...);
        }
    };
};

// These stand where a lambda would do, because the list below has to name them.
template <class Instruction, class T>
struct WithScalar {
    T scalar;
    T operator()(T value) const { return Instruction{}(value, scalar); }
};

template <class To>
struct NearestCast {
    template <class From>
    To operator()(From value) const {
        return static_cast<To>(value);
    }
};

template <class To>
struct RoundedCast {
    Rounding rounding;
    bool saturate;

    template <class From>
    To operator()(From value) const {
        return convert<To>(value, rounding, saturate);
    }
};

// A register's lanes, as words: from the first source where the mask is set, and otherwise from the second.
struct Blend {
    template <class Word>
    Word operator()(Word active, Word inactive, Word mask) const {
        const Word chosen = -(mask & 1);
        return (active & chosen) | (inactive & ~chosen);
    }
};

template <class... Loops>
struct LoopList {
    // -1 for a loop that is not listed.
    template <class Wanted>
    static constexpr int find() {
        int index = 0;
        return ((++index, __is_same(Wanted, Loops)) || ...) ? index - 1 : -1;
    }
};

namespace shared {

using namespace instruction;

template <class Instruction>
using Unary = Loop<Instruction, float, float>;
template <class Instruction>
using Binary = Loop<Instruction, float, float, float>;
template <class Instruction>
using Scalar = Unary<WithScalar<Instruction, float>>;
template <class To, class From>
using Nearest = Loop<NearestCast<To>, To, From>;
template <class To, class From>
using Rounded = Loop<RoundedCast<To>, To, From>;
template <class Word>
using Blending = Loop<Blend, Word, Word, Word, Word>;

// Kernels do most of their arithmetic in float32, whatever their tensors hold. Each entry adds to the simulator's
// compile time, which a first run waits for.
using Loops =
    LoopList<Binary<Add>, Binary<Sub>, Binary<Mul>, Binary<Div>, Binary<Flushing<Div>>, Binary<Max>, Binary<Min>,
             Scalar<Add>, Scalar<Mul>, Scalar<Max>, Scalar<Min>, Unary<Abs>, Unary<Neg>, Unary<Exp>,
             Unary<Flushing<Exp>>, Unary<Flushing<Sqrt>>, Nearest<float, half>, Nearest<half, float>,
             Nearest<float, bfloat16_t>, Nearest<bfloat16_t, float>, Rounded<half, float>, Rounded<bfloat16_t, float>,
             Blending<uint8_t>, Blending<uint16_t>, Blending<uint32_t>>;

}  // namespace shared

#ifdef ASCBUILD_ROUTINES
template <class Wanted>
inline constexpr int kSharedIndex = shared::Loops::find<Wanted>();
#else
template <class Wanted>
inline constexpr int kSharedIndex = -1;
#endif

template <class Wanted>
Compute computeOf() {
    if constexpr (kSharedIndex<Wanted> >= 0) {
        return running->routines->loops[kSharedIndex<Wanted>];
    } else {
        return Wanted::run;
    }
}

}  // namespace ascbuild
