// Code that nearly every kernel needs is compiled once, in the simulator, which also fits it to the CPU that runs it.
// Without ASCBUILD_ROUTINES, as under the numpy backend, the headers call the same code directly.
#pragma once

#include <ascbuild/kernel/core.h>

#ifdef ASCBUILD_ROUTINES
#define ASCBUILD_ROUTINE(name) ::ascbuild::running->routines->name
#else
#define ASCBUILD_ROUTINE(name) routine::name
#endif

namespace ascbuild {

namespace classic {
class Lanes;
struct Control;
struct CopyState;
struct Operand;
struct Padding;
struct Rows;
}  // namespace classic

namespace cube {
struct TensorCopy;
}

// Applies `function` to `count` lanes, which is a multiple of kLaneGroup or else is rounded up to one. vectors[0] is
// the result, and the sources follow. A source is either the result itself or apart from it.
using Compute = void (*)(const void* function, void* const* vectors, uint32_t count);
constexpr uint32_t kLaneGroup = 16;

template <class T>
using Product = void (*)(T* c, const T* a, const T* b, size_t m, size_t n, size_t k);

// Each function is defined under its name in a namespace `routine`.
struct Routines {
    void (*execute)(const classic::Lanes&, const classic::Operand*, uint32_t, Compute, const void*, Site);
    void (*announce)(const classic::Operand&, const classic::Lanes&, Use, Site);
    void (*move)(const classic::Operand&, const classic::Lanes&, uint64_t, Use, void*, Site);
    void (*copyIn)(void*, const void*, const classic::Rows&, const classic::Padding&, const classic::CopyState&, Site);
    void (*copyOut)(void*, const void*, const classic::Rows&, const classic::CopyState&, const classic::Control&, Site);
    // In the order of shared::Loops, in loops.h.
    const Compute* loops;
    Product<float> multiplyFloats;
    Product<int32_t> multiplyIntegers;
    void (*copyTensors)(const cube::TensorCopy&, Site);
};

}  // namespace ascbuild
