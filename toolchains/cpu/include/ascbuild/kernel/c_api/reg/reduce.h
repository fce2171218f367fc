// Sums, extremes and histograms over the lanes of a register.
#pragma once

#include <ascbuild/kernel/c_api/reg/registers.h>

namespace ascbuild::c_api::exported {

#define ASCBUILD_REDUCTION(name, Call, TYPE)                                     \
    template <class T, class U>                                                  \
    void name(RegTensor<T>& dst, const RegTensor<U>& src, const MaskReg& mask) { \
        ASCBUILD_CONSTRAINTS(name, registers)                                    \
        Reg::Call<AscendC::ReduceType::TYPE>(dst, src, mask);                    \
    }
ASCBUILD_REDUCTION(asc_reduce_sum, Reduce, SUM)
ASCBUILD_REDUCTION(asc_reduce_max, Reduce, MAX)
ASCBUILD_REDUCTION(asc_reduce_min, Reduce, MIN)
ASCBUILD_REDUCTION(asc_reduce_sum_datablock, ReduceDataBlock, SUM)
ASCBUILD_REDUCTION(asc_reduce_max_datablock, ReduceDataBlock, MAX)
ASCBUILD_REDUCTION(asc_reduce_min_datablock, ReduceDataBlock, MIN)
#undef ASCBUILD_REDUCTION

template <class T>
void asc_pair_reduce_sum(RegTensor<T>& dst, const RegTensor<T>& src, const MaskReg& mask) {
    ASCBUILD_CONSTRAINTS(asc_pair_reduce_sum, registers)
    Reg::PairReduceElem(dst, src, mask);
}

#define ASCBUILD_HISTOGRAM(name, TYPE, BIN)                                                                       \
    template <class Count = uint16_t>                                                                             \
    void name(RegTensor<NoDeduce<Count>>& dst, const RegTensor<uint8_t>& src, const MaskReg& mask) {              \
        Reg::Histograms<uint8_t, Count, Reg::HistogramsBinType::BIN, Reg::HistogramsType::TYPE>(dst, lvalue(src), \
                                                                                                lvalue(mask));    \
    }
ASCBUILD_HISTOGRAM(asc_frequency_histogram_bin0, FREQUENCY, BIN0)
ASCBUILD_HISTOGRAM(asc_frequency_histogram_bin1, FREQUENCY, BIN1)
ASCBUILD_HISTOGRAM(asc_cumulative_histogram_bin0, ACCUMULATE, BIN0)
ASCBUILD_HISTOGRAM(asc_cumulative_histogram_bin1, ACCUMULATE, BIN1)
#undef ASCBUILD_HISTOGRAM

}  // namespace ascbuild::c_api::exported
