// __launch_bounds__, which a launch must learn from a function's address alone. Of the attributes that take a
// template's constant, only one leaves a trace there: it puts that many no-ops before the function. clang's takes no
// such constant.
#pragma once

#include <ascbuild/kernel/constraints/simt.h>

namespace ascbuild::simt {

constexpr uint32_t kDefaultBound = 1024;

// Padding between functions has no-ops too, and the function before may end in what looks like one.
constexpr uint32_t kLeadingNoOps = 64, kNoOpsPerThread = 2;

template <long long bound>
constexpr uint32_t noOpsFor() {
    ASCBUILD_CONSTRAINTS(asc_vf_call, bound)
    return kLeadingNoOps + kNoOpsPerThread * bound;
}

#if !defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))

#define ASCBUILD_LAUNCH_BOUNDS(...)                                                      \
    __attribute__((patchable_function_entry(::ascbuild::simt::noOpsFor<(__VA_ARGS__)>(), \
                                            ::ascbuild::simt::noOpsFor<(__VA_ARGS__)>())))

__attribute__((noinline, no_sanitize("thread"))) inline uint32_t launchBoundAt(const void* function) {
#ifdef __x86_64__
    constexpr uint8_t noOp = 0x90;
#else
    constexpr uint32_t noOp = 0xD503201F;
#endif
    uint32_t count = 0;
    for (auto* code = static_cast<volatile decltype(noOp)*>(function); *--code == noOp;) {
        ++count;
    }
    return count < kLeadingNoOps ? kDefaultBound : (count - kLeadingNoOps) / kNoOpsPerThread;
}

template <auto function>
uint32_t launchBoundOf() {
    return launchBoundAt(reinterpret_cast<const void*>(function));
}

#else

#define ASCBUILD_LAUNCH_BOUNDS(...)

template <auto function>
uint32_t launchBoundOf() {
    return kMaxThreads;
}

#endif

#define __launch_bounds__(...) ASCBUILD_LAUNCH_BOUNDS(__VA_ARGS__)
#define LAUNCH_BOUND(...) __launch_bounds__(__VA_ARGS__)

}  // namespace ascbuild::simt
