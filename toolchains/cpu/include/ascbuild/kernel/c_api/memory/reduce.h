// Reductions of operands in UB: over pairs, blocks and repeats.
#pragma once

#include <ascbuild/kernel/c_api/memory/vector_call.h>

namespace ascbuild::c_api {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

template <ReduceType type, class T>
void reduceRepeats(const VectorCall& call, ReduceOrder order, T* dst, T* src) {
    classic::reduceRepeats<type>(call.lanes(classic::widthOf<T>()), call.site, dst, call.resultStride(),
                                 call.operand(1, src), order);
}

namespace exported {

#define ASCBUILD_OVER_GROUPS(name, TYPE, group)                                                                       \
    ASCBUILD_C_FORMS(name, REDUCING, (class T), (T * dst, T * src),                                                   \
                     ASCBUILD_CONSTRAINTS(name, memory)                                                               \
                         classic::reduceGroups<ReduceType::TYPE>(call.lanes(classic::widthOf<T>()), site, group, dst, \
                                                                 call.resultStride(), call.operand(1, src)))
ASCBUILD_OVER_GROUPS(asc_pair_reduce_sum, SUM, 2)
ASCBUILD_OVER_GROUPS(asc_datablock_reduce_sum, SUM, kBlockBytes / sizeof(T))
ASCBUILD_OVER_GROUPS(asc_datablock_reduce_max, MAX, kBlockBytes / sizeof(T))
ASCBUILD_OVER_GROUPS(asc_datablock_reduce_min, MIN, kBlockBytes / sizeof(T))
#undef ASCBUILD_OVER_GROUPS

#define ASCBUILD_OVER_REPEATS(page, suffix, TYPE, ORDER)                    \
    ASCBUILD_C_FORMS(page##suffix, REDUCING, (class T), (T * dst, T * src), \
                     ASCBUILD_CONSTRAINTS(page, memory)                     \
                         c_api::reduceRepeats<ReduceType::TYPE>(call, ReduceOrder::ORDER_##ORDER, dst, src))
#define ASCBUILD_EXTREMES(page, getter, TYPE)                              \
    ASCBUILD_OVER_REPEATS(page, _value_index, TYPE, VALUE_INDEX)           \
    ASCBUILD_OVER_REPEATS(page, _index_value, TYPE, INDEX_VALUE)           \
    ASCBUILD_OVER_REPEATS(page, _only_value, TYPE, ONLY_VALUE)             \
    ASCBUILD_OVER_REPEATS(page, _only_index, TYPE, ONLY_INDEX)             \
    template <class T>                                                     \
    void getter(T& value, uint32_t& index, ASCBUILD_C_SITE) {              \
        const auto& latest = coreState<classic::LastExtreme>();            \
        ASCBUILD_CONSTRAINTS(getter, memory)                               \
        value = bitCast<T>(static_cast<Unsigned<sizeof(T)>>(latest.bits)); \
        index = latest.index;                                              \
    }
ASCBUILD_OVER_REPEATS(asc_repeat_reduce_sum, , SUM, ONLY_VALUE)
ASCBUILD_EXTREMES(asc_repeat_reduce_max, asc_get_reduce_max_cnt, MAX)
ASCBUILD_EXTREMES(asc_repeat_reduce_min, asc_get_reduce_min_cnt, MIN)
#undef ASCBUILD_EXTREMES
#undef ASCBUILD_OVER_REPEATS

}  // namespace exported
}  // namespace ascbuild::c_api
