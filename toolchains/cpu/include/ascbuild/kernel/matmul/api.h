// The Matmul API, as `lib/matmul_intf.h` gives it.
#pragma once

#include <ascbuild/kernel/api.h>
#include <ascbuild/kernel/matmul/rounding.h>

namespace matmul {
using namespace AscendC;
}

// Vector kernels often include this and use nothing of it. The numpy backend runs only those.
#ifndef ASCBUILD_INTERPRETED
#include <ascbuild/kernel/matmul/on_cube.h>
#include <ascbuild/kernel/matmul/on_vector.h>

#undef ASCBUILD_HERE

#define ASCBUILD_MATMUL_TEMPLATE                                                                                 \
    template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM, \
              class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
#define ASCBUILD_MATMUL_ARGUMENTS A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB
#define ASCBUILD_MATMUL_POLICY ascbuild::matmul::Modules<MATMUL_POLICY, MM_CFG, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE>

namespace AscendC {

ASCBUILD_MATMUL_TEMPLATE
class MatmulImpl : public ascbuild::matmul::OnCube<ASCBUILD_MATMUL_ARGUMENTS, ASCBUILD_MATMUL_POLICY> {};

ASCBUILD_MATMUL_TEMPLATE
class MatmulClient : public ascbuild::matmul::OnVector<ASCBUILD_MATMUL_ARGUMENTS, ASCBUILD_MATMUL_POLICY> {};

ASCBUILD_MATMUL_TEMPLATE
#ifdef ASCENDC_CUBE_ONLY
using Matmul = MatmulImpl<ASCBUILD_MATMUL_ARGUMENTS, MATMUL_POLICY>;
#else
using Matmul = MatmulClient<ASCBUILD_MATMUL_ARGUMENTS, MATMUL_POLICY>;
#endif

}  // namespace AscendC

#undef ASCBUILD_MATMUL_TEMPLATE
#undef ASCBUILD_MATMUL_ARGUMENTS
#undef ASCBUILD_MATMUL_POLICY

namespace ascbuild::matmul {

template <class Object>
bool enrol(Site site, Object& object) {
    return object.enrol(site);
}

// Objects alternate with their tilings. False if the core has no more to do in this kernel.
template <class Object, class... Rest>
bool enrol(Site site, Object& object, const ::TCubeTiling* tiling, Rest&&... rest) {
    ASCBUILD_CONSTRAINTS(REGIST_MATMUL_OBJ, objects)
    const bool goesOn = object.enrol(site, &tiling);
    if (goesOn) {
        object.Init(tiling, nullptr, site);
    }
    if constexpr (sizeof...(rest) > 0) {
        enrol(site, rest...);
    }
    return goesOn;
}

}  // namespace ascbuild::matmul

#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                              \
    if (static_cast<void>(pipe), static_cast<void>(workspace),               \
        !::ascbuild::matmul::enrol(::ascbuild::Site::here(), __VA_ARGS__)) { \
        return;                                                              \
    }
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
#endif
