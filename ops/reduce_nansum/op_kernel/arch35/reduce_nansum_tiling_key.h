// The tiling key. atvoss declares its parameters, which say how kept and reduced axes alternate, and selects the keys.
#ifndef REDUCE_NANSUM_TILING_KEY_H
#define REDUCE_NANSUM_TILING_KEY_H

#include "atvoss/reduce/reduce_tiling_key_decl.h"

ASCENDC_TPL_ARGS_DECL(ReduceNansum, REDUCE_TPL_KEY_DECL());

#include "atvoss/reduce/reduce_tiling_key_sel.h"

#endif  // REDUCE_NANSUM_TILING_KEY_H
