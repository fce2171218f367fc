// Selects the tiling keys of a reduction over any axes, with and without batch invariance.
#pragma once

#include <ascbuild/dag/reduce_keys.h>

ASCBUILD_REDUCE_SELECTION(0, 1);
