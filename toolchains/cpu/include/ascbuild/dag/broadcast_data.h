// What broadcast tiling hands to BroadcastSch, and the tiling-key macros of broadcasting operators.
#pragma once

#include <ascbuild/common/template_argument.h>

namespace Ops::Base {

constexpr uint64_t BROADCAST_MAX_DIMS_NUM = 8;
constexpr int64_t BROADCAST_BITS_NUM = 8;
constexpr uint64_t BROADCAST_MAX_SCALAR_BYTES = 16;

}  // namespace Ops::Base

namespace ascbuild::dag {

constexpr int kMostInputs = 12;

// Its layout does not depend on the DAG, because tiling may have measured a sibling of the kernel's DAG.
struct BroadcastPlan {
    int64_t elements;
    int64_t elementsPerCore;
    int64_t tile;
    int32_t rank;
    int32_t inputs;
    // The output's shape, with neighbouring axes merged where every input allows it.
    int64_t shape[Ops::Base::BROADCAST_MAX_DIMS_NUM];
    // Bit N is set when the input repeats along axis N.
    uint8_t repeats[kMostInputs];
    char scalars[Ops::Base::BROADCAST_MAX_SCALAR_BYTES];
};

}  // namespace ascbuild::dag

// The declarations list the toolkit's modes, so that keys are encoded alike. The toolkit selects up to 14 of them, one
// for each way of moving data. We select only its most general one, which all three declarations have.
#define ASCBUILD_BROADCAST_MODE 304
#define ASCBUILD_BROADCAST_MODES(name, ...) ASCENDC_TPL_UINT_DECL(name, 16, ASCENDC_TPL_UI_LIST, __VA_ARGS__, 999)
#define BRC_NDDMA_SCH_MODE_KEY_DECL(name) ASCBUILD_BROADCAST_MODES(name, 1, 2, 201, 202, 301, 303, 304, 305)
#define BRC_VEC_SCH_CUSTOM_MODE_KEY_DECL(name) \
    ASCBUILD_BROADCAST_MODES(name, 101, 102, 103, 104, 109, 201, 202, 301, 302, 303, 304, 305)
#define BRC_TEMP_SCH_MODE_KEY_DECL(name) \
    ASCBUILD_BROADCAST_MODES(name, 1, 2, 101, 102, 103, 104, 109, 201, 202, 301, 302, 303, 304, 305)

#define BRC_TEMP_SCH_MODE_KEY_SEL(name) ASCENDC_TPL_UINT_SEL(name, ASCENDC_TPL_UI_LIST, ASCBUILD_BROADCAST_MODE)
#define BRC_NDDMA_SCH_MODE_KEY_SEL BRC_TEMP_SCH_MODE_KEY_SEL
#define BRC_VEC_SCH_MODE_KEY_SEL BRC_TEMP_SCH_MODE_KEY_SEL

// The mode of an operator's hand-written path.
#define BRC_TEMP_SCH_CUSTOM_MODE_KEY_SEL(name) ASCENDC_TPL_UINT_SEL(name, ASCENDC_TPL_UI_LIST, 999)
#define BRC_NDDMA_SCH_CUSTOM_MODE_KEY_SEL BRC_TEMP_SCH_CUSTOM_MODE_KEY_SEL
#define BRC_VEC_SCH_CUSTOM_MODE_KEY_SEL BRC_TEMP_SCH_CUSTOM_MODE_KEY_SEL
