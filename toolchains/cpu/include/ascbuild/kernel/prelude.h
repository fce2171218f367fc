// Comes before every kernel. The toolkit's headers bring these standard ones along, and kernels rely on that.
#pragma once

#include <cfloat>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include <ascbuild/kernel/api.h>
