// Vector kernels often include the matmul header and open its namespace, and then use nothing of it.
#pragma once

#include <ascbuild/kernel/api.h>

namespace matmul {}
