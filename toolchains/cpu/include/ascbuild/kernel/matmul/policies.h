// A policy names the modules that a Matmul is made of. A kernel may derive its own, and replace some.
#pragma once

#include <ascbuild/kernel/matmul/internals.h>

namespace ascbuild::matmul {

enum class Policy { Plain, Scaled, NBuffer33, Upper, Lower, SplitRows, SplitColumns };

// Stands for a module that has not been replaced. Ours are not made of modules.
template <int>
struct Stock {};

template <Policy kind>
struct StockPolicy {
    static constexpr Policy kKind = kind;
    static constexpr AscendC::PolicyType POLICY_TYPE =
        kind == Policy::NBuffer33 ? AscendC::PolicyType::MATMUL_NBUFFER_33
        : kind == Policy::Upper   ? AscendC::PolicyType::MATMUL_UPPER_TRIANGULAR
        : kind == Policy::Lower   ? AscendC::PolicyType::MATMUL_LOWER_TRIANGULAR
                                  : AscendC::PolicyType::MATMUL_DEFAULT;

    using Context = Stock<0>;
    using CopyCubeOut = Stock<1>;
    using UserDefDataType = uint64_t;

    using CopyCubeInA = void;
    using CopyCubeInB = void;
    using CopyCubeInScaleA = void;
    using CopyCubeInScaleB = void;
    using CubeInBufferA = void;
    using CubeInBufferB = void;
    using CubeInBufferScaleA = void;
    using CubeInBufferScaleB = void;
    using CubeOutBuffer = void;
    using Scheduler = void;
    using BatchScheduler = void;
    using BiasScheduler = void;
};

template <class... Modules>
inline constexpr bool areStock = (isSame<Modules, void> && ...);

// Whether it replaces nothing but the way out of L0C, and the data that modules keep.
template <class P>
inline constexpr bool keepsSchedule =
    areStock<typename P::CopyCubeInA, typename P::CopyCubeInB, typename P::CopyCubeInScaleA,
             typename P::CopyCubeInScaleB, typename P::CubeInBufferA, typename P::CubeInBufferB,
             typename P::CubeInBufferScaleA, typename P::CubeInBufferScaleB, typename P::CubeOutBuffer,
             typename P::Scheduler, typename P::BatchScheduler, typename P::BiasScheduler>;

// All modules are bases of one object, `Whole`.
template <class Whole, class Wanted, class Module>
Wanted* beside(const Module* module) {
    return static_cast<Whole*>(const_cast<Module*>(module));
}

}  // namespace ascbuild::matmul

namespace AscendC::Impl::Detail {

#define ASCBUILD_POLICY(Name, kind)               \
    template <const auto& config, class... Types> \
    struct Name : ascbuild::matmul::StockPolicy<ascbuild::matmul::Policy::kind> {};
ASCBUILD_POLICY(MatmulPolicy, Plain)
ASCBUILD_POLICY(MatmulWithScalePolicy, Scaled)
ASCBUILD_POLICY(NBuffer33MatmulPolicy, NBuffer33)
ASCBUILD_POLICY(TrianUpperMatmulPolicy, Upper)
ASCBUILD_POLICY(TrianLowerMatmulPolicy, Lower)
ASCBUILD_POLICY(SplitMMatmulPolicy, SplitRows)
ASCBUILD_POLICY(SplitNMatmulPolicy, SplitColumns)
#undef ASCBUILD_POLICY

}  // namespace AscendC::Impl::Detail

// clang-format off
#define MATMUL_POLICY_TEMPLATE_OF(NAME) template <const auto& = MM_CFG, class...> class NAME
#define MATMUL_POLICY_DEFAULT_OF(DEFAULT) MATMUL_POLICY_TEMPLATE_OF(MATMUL_POLICY) = AscendC::Impl::Detail::DEFAULT
#define MATMUL_POLICY_TEMPLATE MATMUL_POLICY

#define MATMUL_MODULE(NAME) ascbuildModule##NAME()
#define MATMUL_USE_MODULE(NAME) \
    __aicore__ auto* MATMUL_MODULE(NAME) const { return ::ascbuild::matmul::beside<IMPL, typename IMPL::NAME>(this); }
#define MATMUL_USE_MODULE_ON(NAME, ...) \
    __aicore__ auto* MATMUL_MODULE(NAME) const { \
        return ::ascbuild::matmul::beside<IMPL, typename IMPL::template NAME<__VA_ARGS__>>(this); \
    }
// clang-format on
