// DAG headers are compiled twice: into the kernel, and into host tiling, which only inspects their types.
#pragma once

#include <ascbuild/common/types.h>

#ifdef __CCE_AICORE__
#include <ascbuild/kernel/api.h>

#define ASCBUILD_IN_KERNEL(...) __VA_ARGS__

namespace Ops::Base {
using namespace AscendC;
}  // namespace Ops::Base

#else

#define ASCBUILD_IN_KERNEL(...)
#ifndef __aicore__
#define __aicore__
#endif
#define __global__
#define __gm__

namespace AscendC {}

namespace Ops::Base {
using ::bfloat16_t;
using ::half;
template <class T>
struct LocalTensor {};
template <class T>
struct GlobalTensor {};
}  // namespace Ops::Base

#endif
