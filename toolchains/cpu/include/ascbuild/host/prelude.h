// Precompiled, and included before every host source. Families whose names could clash with an operator's own
// (log macros, Ops::Base, OpDef) stay out until the operator includes them.
#ifndef ASCBUILD_HOST_PRELUDE_H
#define ASCBUILD_HOST_PRELUDE_H

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <ascbuild/host/context.h>
#include <ascbuild/host/registry.h>
#include <ascbuild/host/securec.h>

// Host code that shares a header with its kernel names this in using-directives.
namespace AscendC {}

#endif
