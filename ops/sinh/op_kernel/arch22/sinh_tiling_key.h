// The tiling key. The kernel is compiled once for each selected value, and host tiling picks one.
#ifndef SINH_QUEUE_TILING_KEY_H
#define SINH_QUEUE_TILING_KEY_H

#include "ascendc/host_api/tiling/template_argument.h"

// With two buffers in each queue, one tile is copied while another is computed.
ASCENDC_TPL_ARGS_DECL(Sinh, ASCENDC_TPL_UINT_DECL(bufferCount, ASCENDC_TPL_1_BW, ASCENDC_TPL_UI_LIST, 1, 2));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(bufferCount, ASCENDC_TPL_UI_LIST, 1, 2)));

#endif  // SINH_QUEUE_TILING_KEY_H
