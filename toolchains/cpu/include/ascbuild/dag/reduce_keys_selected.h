// Selects the tiling keys of a reduction over any axes.
#pragma once

#include <ascbuild/dag/reduce_keys.h>

ASCBUILD_REDUCE_SELECTION(0);
