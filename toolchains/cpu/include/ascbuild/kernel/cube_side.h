// Follows the prelude where a source is compiled for cube cores, so that one precompiled header serves both kinds.
#pragma once

#undef __DAV_VEC__
#undef __DAV_C220_VEC__
#undef __DAV_C310_VEC__
#undef SPLIT_CORE_VEC

#define __DAV_CUBE__ 1
#if __NPU_ARCH__ == 3510
#define __DAV_C310_CUBE__ 1
#else
#define __DAV_C220_CUBE__ 1
#endif
#define SPLIT_CORE_CUBE

constexpr int32_t g_cubeCoreType = AscendC::AIC;
#define g_coreType g_cubeCoreType
