// Sorting and merging of (score, index) records in UB.
#pragma once

#include <ascbuild/kernel/c_api/call.h>

namespace ascbuild::c_api {

template <class T>
void merge(T* dst, T* const* lists, const AscendC::MrgSort4Info& info, Site site) {
    const Tensors at;
    // A list that is not in use may be any pointer.
    const auto list = [&](int index) { return at(info.validBit >> index & 1 ? lists[index] : dst); };
    AscendC::MrgSort(at(dst), {list(0), list(1), list(2), list(3)}, info, site);
}

template <class T>
void sort(T* dst, T* scores, uint32_t* indices, int32_t repeat, Site site) {
    const Tensors at;
    AscendC::Sort32(at(dst), at(scores), at(indices), repeat, site);
}

namespace exported {

ASCBUILD_C_WITH_SYNC(asc_bitsort, (class T), (T * dst, T* scores, uint32_t* indices, int32_t repeat),
                     ASCBUILD_CONSTRAINTS(asc_bitsort, memory) c_api::sort(dst, scores, indices, repeat, site))

ASCBUILD_C_WITH_SYNC(asc_mrgsort4, (class T),
                     (T * dst, T* const* lists, Fitted<uint8_t> repeat, Fitted<uint16_t> length0,
                      Fitted<uint16_t> length1, Fitted<uint16_t> length2, Fitted<uint16_t> length3, bool stopsEarly,
                      Fitted<uint8_t> validBit),
                     ASCBUILD_CONSTRAINTS(asc_mrgsort4, memory)
                         const uint16_t lengths[] = {length0, length1, length2, length3};
                     c_api::merge(dst, lists, {lengths, stopsEarly, validBit, repeat}, site))

#if __NPU_ARCH__ == 2201
template <int = 0>
void asc_get_vms4_sr(uint16_t* counts, ASCBUILD_C_SITE) {
    const Call call("asc_get_vms4_sr", site);
    AscendC::GetMrgSortResult(counts[0], counts[1], counts[2], counts[3], site);
}
#endif

}  // namespace exported
}  // namespace ascbuild::c_api
