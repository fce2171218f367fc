// What `tiling/tiling_api.h` brings. The tiling functions of convolution are absent.
#pragma once

#include <ascbuild/host/graph.h>
#include <ascbuild/host/matmul_tiling.h>
#include <ascbuild/host/movement_tilings.h>
#include <ascbuild/host/normalization_tilings.h>
#include <ascbuild/host/platform_info.h>
#include <ascbuild/host/quantization_sizes.h>
#include <ascbuild/host/scratch_sizes.h>
#include <ascbuild/host/softmax_tilings.h>
#include <ascbuild/host/tiling_data.h>

// Operators name this in using-directives, whether or not they call anything in it.
namespace AscendC {}
