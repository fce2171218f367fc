// The tiling key. The kernel is compiled once for each selected value, and host tiling picks one.
#ifndef THRESHOLD_TILING_KEY_H
#define THRESHOLD_TILING_KEY_H

#include "ascendc/host_api/tiling/template_argument.h"

#define THRESHOLD_FEW_THREADS 128
#define THRESHOLD_MANY_THREADS 1024

// The number of threads on each core must be a constant, because the compiler shares out registers by it.
ASCENDC_TPL_ARGS_DECL(Threshold, ASCENDC_TPL_UINT_DECL(threadCount, ASCENDC_TPL_1_BW, ASCENDC_TPL_UI_LIST,
                                                       THRESHOLD_FEW_THREADS, THRESHOLD_MANY_THREADS));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(threadCount, ASCENDC_TPL_UI_LIST, THRESHOLD_FEW_THREADS,
                                                          THRESHOLD_MANY_THREADS)));

#endif  // THRESHOLD_TILING_KEY_H
