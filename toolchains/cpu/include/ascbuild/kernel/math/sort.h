// Stable sorts: of (score, index) records, from the highest score down, and on ascend950 of plain tensors.
#pragma once

#include <ascbuild/common/algorithms.h>
#include <ascbuild/kernel/math/elementwise.h>
#include <ascbuild/kernel/math/stable_sort.h>

namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    MrgSort4Info() {}
    MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stopsEarly, uint16_t validBit,
                 ascbuild::Fitted<uint8_t> repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stopsEarly),
          validBit(validBit),
          repeatTimes(repeats) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <class T>
struct MrgSortSrcList {
    MrgSortSrcList() {}
    MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c, const LocalTensor<T>& d)
        : src1(a), src2(b), src3(c), src4(d) {}

    LocalTensor<T> src1, src2, src3, src4;
};

}  // namespace AscendC

// ascend310p sorts region proposals instead.
#if __NPU_ARCH__ != 2002
namespace ascbuild::math {

constexpr uint32_t kRecordsPerRepeat = 32;

// Eight bytes, whatever the score's dtype.
template <class T>
struct Record {
    static_assert(isOneOf<T, half, float>, "scores are half or float");
    T score;
    uint32_t index;
};

// Sorts each `run` of scores by itself.
template <class T>
void sortRecords(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                 uint32_t count, uint32_t run, Site site) {
    const T* in = classic::vectorSource(scores, count, site);
    const uint32_t* labels = classic::vectorSource(indices, count, site);
    Record<T>* out = classic::vectorDestination(dst.template ReinterpretCast<Record<T>>(), count, site);
    // The destination may lie over the indices.
    uint32_t kept[255 * kRecordsPerRepeat];
    for (uint32_t start = 0; start < count; start += run) {
        __builtin_memcpy(kept, labels + start, run * sizeof(uint32_t));
        math::sortStably(in + start, run, true, [&](uint32_t place, T score, uint32_t position) {
            out[start + place].score = score;
            out[start + place].index = kept[position];
        });
    }
}

// How many records the last merge took from each list.
struct Merged {
    uint16_t counts[4];
    bool stopsEarly;
};

// Whether the four lists are of one length and follow each other.
template <class T>
bool areAlike(const Record<T>* const (&heads)[4], const uint16_t* lengths) {
    for (int list = 1; list < 4; ++list) {
        if (lengths[list] != lengths[0] || heads[list] != heads[list - 1] + lengths[0]) {
            return false;
        }
    }
    return true;
}

template <class T>
void merge(const LocalTensor<T>& dst, const AscendC::MrgSortSrcList<T>& src, const AscendC::MrgSort4Info& info,
           Site site) {
    const int lists = __builtin_popcount(info.validBit & 15);
    const uint16_t* const lengths = info.elementLengths;
    const Record<T>* heads[4];
    uint32_t total = 0, longest = 0;
    Operands used;
    for (int list = 0; list < lists; ++list) {
        const LocalTensor<T>* const tensors[] = {&src.src1, &src.src2, &src.src3, &src.src4};
        heads[list] = reinterpret_cast<const Record<T>*>(aligned(tensors[list]->data(), site, sizeof(Record<T>)));
        total += lengths[list];
        longest = larger(longest, lengths[list]);
        used.source(tensors[list]->template ReinterpretCast<Record<T>>(), lengths[list]);
    }
    ASCBUILD_OPERANDS(MrgSort, used.result(dst.template ReinterpretCast<Record<T>>(), total * info.repeatTimes))
    auto* out = reinterpret_cast<Record<T>*>(aligned(dst.data(), site));
    coreState<Merged>().stopsEarly = info.ifExhaustedSuspension;
    uint16_t* const taken = coreState<Merged>().counts;
    for (uint32_t repeat = 0; repeat < info.repeatTimes; ++repeat, out += total) {
        coreState<Merged>() = {{}, info.ifExhaustedSuspension};
        for (int list = 0; list < lists; ++list) {
            readUb(heads[list] + repeat * total, lengths[list], Pipe::Vector, site);
        }
        const auto next = [&](int list) { return heads[list] + repeat * total + taken[list]; };
        for (uint32_t at = 0; at < total; ++at) {
            int best = -1;
            for (int list = 0; list < lists; ++list) {
                if (taken[list] < lengths[list] &&
                    (best < 0 || math::rankOf(next(list)->score) > math::rankOf(next(best)->score))) {
                    best = list;
                }
            }
            *writeUb(out + at, 1, Pipe::Vector, site) = *next(best);
            if (++taken[best] == lengths[best] && info.ifExhaustedSuspension) {
                return;
            }
        }
    }
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

// Both count in elements of T.
template <class T>
constexpr uint32_t GetSortLen(uint32_t records) {
    return records * (sizeof(ascbuild::math::Record<T>) / sizeof(T));
}
template <class T>
constexpr uint32_t GetSortOffset(uint32_t records) {
    return GetSortLen<T>(records);
}

// Scores need no preparing on these chips.
template <class T>
void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& src, const LocalTensor<T>& /* scratch */,
            int32_t /* repeats */) {
    prepared = src;
}

template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            int32_t repeats, ASCBUILD_SITE) {
    using namespace ascbuild;
    ASCBUILD_CONSTRAINTS(Sort32, math)
    math::sortRecords(dst, scores, indices, repeats * math::kRecordsPerRepeat, math::kRecordsPerRepeat, site);
}

template <class T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& buffer, int32_t repeats, ASCBUILD_SITE) {
    using namespace ascbuild;
    const uint32_t count = repeats * math::kRecordsPerRepeat;
    // Merging starts once the scores and indices have been read, so the scratch may lie over those.
    const math::Operands operands =
        math::Operands(buffer, scratch::ofMergeSort(isFullSort ? count : 0)).result(dst, GetSortLen<T>(count));
    ASCBUILD_CONSTRAINTS(Sort, records)
    math::sortRecords(dst, scores, indices, count, isFullSort ? count : math::kRecordsPerRepeat, site);
    operands.spoilScratch(site);
}

template <class T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& records,
             int32_t repeats, ASCBUILD_SITE) {
    using namespace ascbuild;
    ASCBUILD_CONSTRAINTS(Extract, math)
    const uint32_t count = repeats * math::kRecordsPerRepeat;
    const auto* in = classic::vectorSource(records.template ReinterpretCast<math::Record<T>>(), count, site);
    T* const outScores = classic::vectorDestination(scores, count, site);
    uint32_t* const outIndices = classic::vectorDestination(indices, count, site);
    for (uint32_t i = 0; i < count; ++i) {
        const math::Record<T> record = in[i];
        outScores[i] = record.score;
        outIndices[i] = record.index;
    }
}

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& info, ASCBUILD_SITE) {
    ascbuild::math::merge(dst, src, info, site);
}

template <class T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[4], uint32_t taken[4],
             uint16_t validBit, int32_t repeats, ASCBUILD_SITE) {
    ascbuild::math::merge(dst, src, MrgSort4Info(lengths, isExhaustedSuspension, validBit, {repeats, site}), site);
    for (int list = 0; isExhaustedSuspension && list < 4; ++list) {
        taken[list] = ascbuild::coreState<ascbuild::math::Merged>().counts[list];
    }
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth, ASCBUILD_SITE) {
    ASCBUILD_CONSTRAINTS(GetMrgSortResult, math)
    const uint16_t* counts = ascbuild::coreState<ascbuild::math::Merged>().counts;
    first = counts[0];
    second = counts[1];
    third = counts[2];
    fourth = counts[3];
}

#if __NPU_ARCH__ == 3510
inline constexpr SortConfig DEFAULT_SORT_CONFIG;

}  // namespace AscendC

namespace ascbuild::math {

// Either tensor of indices may be null. With only the first, it gets the positions in the source.
template <bool isReuseSource, Settings<AscendC::SortConfig> config, class T, class U>
void sortTensor(const LocalTensor<T>& dst, const LocalTensor<U>* dstIndices, const LocalTensor<T>& src,
                const LocalTensor<U>* srcIndices, const Scratch& buffer, uint32_t count, Site site) {
    ASCBUILD_TAKES(Sort, T, Numbers, None)
    constexpr auto settings = settingsOf<AscendC::SortConfig, config>;
    constexpr bool merges = settings.type == AscendC::SortType::MERGE_SORT;
    const scratch::Need need = merges ? scratch::ofMergeSort(count)
                                      : scratch::ofRadixSort(workOf<T>(count, isReuseSource),
                                                             srcIndices ? sizeof(U) : 0, dstIndices && !srcIndices);
    // A merge builds its records in the destination.
    const uint64_t written = merges ? count * (8 / sizeof(T)) : count;
    Operands used = Operands(buffer, count == 0 ? scratch::Need{} : need).result(dst, written).source(src, count);
    if (dstIndices) {
        used.result(*dstIndices, count);
    }
    if (srcIndices) {
        used.source(*srcIndices, count);
    }
    ASCBUILD_OPERANDS(Sort, used)
    const T* in = classic::vectorSource(src, count, site);
    const U* labels = srcIndices ? classic::vectorSource(*srcIndices, count, site) : nullptr;
    T* out = classic::vectorDestination(dst, written, site);
    U* outLabels = dstIndices ? classic::vectorDestination(*dstIndices, count, site) : nullptr;
    math::sortStably(in, count, settings.isDescend, [=](uint32_t at, T value, uint32_t position) {
        out[at] = value;
        if (outLabels) {
            outLabels[at] = labels ? labels[position] : position;
        }
    });
    leave(out + count, written - count, Left::Spoiled,
          "a merge sort overwrites 8 bytes of its destination for each element, so keep nothing there", site);
    if constexpr (isReuseSource && !merges && sizeof(T) > 1) {
        giveUp(src, count, dst, count, site);
        if (srcIndices) {
            giveUp(*srcIndices, count, *dstIndices, count, site);
        }
    }
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SORT(room, ...)                                                                                       \
    template <class T, bool isReuseSource = false, ascbuild::Settings<SortConfig> config = DEFAULT_SORT_CONFIG>        \
    void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count, ASCBUILD_SITE) {       \
        ascbuild::math::sortTensor<isReuseSource, config, T, uint32_t>(dst, nullptr, src, nullptr, room, count, site); \
    }                                                                                                                  \
    template <class T, bool isReuseSource = false, ascbuild::Settings<SortConfig> config = DEFAULT_SORT_CONFIG>        \
    void Sort(const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndices, const LocalTensor<T>& src,           \
              __VA_ARGS__ uint32_t count, ASCBUILD_SITE) {                                                             \
        ascbuild::math::sortTensor<isReuseSource, config, T, uint32_t>(dst, &dstIndices, src, nullptr, room, count,    \
                                                                       site);                                          \
    }                                                                                                                  \
    template <class T, class U, bool isReuseSource = false,                                                            \
              ascbuild::Settings<SortConfig> config = DEFAULT_SORT_CONFIG>                                             \
    void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndices, const LocalTensor<T>& src,                  \
              const LocalTensor<U>& srcIndices, __VA_ARGS__ uint32_t count, ASCBUILD_SITE) {                           \
        ascbuild::math::sortTensor<isReuseSource, config>(dst, &dstIndices, src, &srcIndices, room, count, site);      \
    }
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_SORT)
#undef ASCBUILD_SORT
#endif

#undef ASCBUILD_SITE

}  // namespace AscendC
#endif
