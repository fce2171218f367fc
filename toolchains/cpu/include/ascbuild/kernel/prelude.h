// Comes before every kernel. The toolkit's headers bring these standard ones along, and kernels rely on that.
#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
// Kernels for ascend910b may name a constant of their own FLT_MAX.
#if __NPU_ARCH__ != 2201
#include <cfloat>
#endif

#include <ascbuild/kernel/api.h>
