// ascend310p's sorts, of region proposals: x1, y1, x2, y2, a score, a label and two unused elements.
#pragma once

#include <ascbuild/kernel/classic/interleave.h>
#include <ascbuild/kernel/math/sort.h>

namespace ascbuild::classic {

constexpr uint32_t kProposalsPerRepeat = 16;

template <class T>
struct Proposal {
    static_assert(isOneOf<T, half, float>, "region proposals are of half or float");
    T fields[8];

    T score() const { return fields[4]; }
};

// Kernels fill in only the fields that they need, so the others may hold anything.
template <class T>
Proposal<T> readProposal(const Proposal<T>* proposal, Site site) {
    readUb(proposal->fields + 4, 1, Pipe::Vector, site);
    return *peekUb(proposal, 1, site);
}

template <class T>
Proposal<T>* proposalsIn(const LocalTensor<T>& tensor, Site site, uint32_t alignment = kBlockBytes) {
    return reinterpret_cast<Proposal<T>*>(aligned(tensor.data(), site, alignment));
}

}  // namespace ascbuild::classic

namespace AscendC {

template <class T>
void ProposalConcat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, int32_t field,
                    ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    ASCBUILD_CONSTRAINTS(ProposalConcat, any)
    const uint32_t count = repeats * classic::kProposalsPerRepeat;
    const T* const values = classic::vectorSource(src, count, site);
    classic::Proposal<T>* const proposals = classic::proposalsIn(dst, site);
    for (uint32_t i = 0; i < count; ++i) {
        *writeUb(proposals[i].fields + field, 1, Pipe::Vector, site) = values[i];
    }
}

template <class T>
void ProposalExtract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, int32_t field,
                     ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    ASCBUILD_CONSTRAINTS(ProposalExtract, any)
    const uint32_t count = repeats * classic::kProposalsPerRepeat;
    const classic::Proposal<T>* const proposals = classic::proposalsIn(src, site);
    T* const values = classic::vectorDestination(dst, count, site);
    for (uint32_t i = 0; i < count; ++i) {
        values[i] = *readUb(proposals[i].fields + field, 1, Pipe::Vector, site);
    }
}

template <class T>
void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    constexpr uint32_t kRun = classic::kProposalsPerRepeat;
    ASCBUILD_CONSTRAINTS(RpSort16, any)
    const classic::Proposal<T>* const in = classic::proposalsIn(src, site);
    classic::Proposal<T>* const out = classic::proposalsIn(dst, site);
    for (uint32_t start = 0; start < repeats * kRun; start += kRun) {
        classic::Proposal<T> run[kRun];
        T scores[kRun];
        for (uint32_t i = 0; i < kRun; ++i) {
            run[i] = classic::readProposal(in + start + i, site);
            scores[i] = run[i].score();
        }
        writeUb(out + start, kRun, Pipe::Vector, site);
        math::sortStably(scores, kRun, true, [&](uint32_t place, T, uint32_t from) { out[start + place] = run[from]; });
    }
}

template <class T>
void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& info,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    using Proposal = classic::Proposal<T>;
    ASCBUILD_CONSTRAINTS(MrgSort4, any)
    const LocalTensor<T>* const tensors[] = {&src.src1, &src.src2, &src.src3, &src.src4};
    const uint16_t* const lengths = info.elementLengths;
    const int lists = __builtin_popcount(info.validBit);
    const Proposal* heads[4];
    uint32_t total = 0;
    bool canRepeat = lists == 4 && !info.ifExhaustedSuspension;
    for (int list = 0; list < lists; ++list) {
        heads[list] = classic::proposalsIn(*tensors[list], site, sizeof(Proposal));
        canRepeat = canRepeat && heads[list] == heads[0] + total && lengths[list] == lengths[0];
        total += lengths[list];
    }
    Proposal* const out = classic::proposalsIn(dst, site, sizeof(Proposal));
    for (int list = 0; list < lists; ++list) {
        const Span result{out, total * info.repeatTimes * sizeof(Proposal)};
        const Span source{heads[list], (lengths[list] + total * (info.repeatTimes - 1)) * sizeof(Proposal)};
        ASCBUILD_CONSTRAINTS(MrgSort4, list)
    }
    for (uint32_t start = 0; start < total * info.repeatTimes; start += total) {
        uint32_t taken[4] = {};
        for (uint32_t at = 0; at < total; ++at) {
            int best = -1;
            Proposal chosen;
            for (int list = 0; list < lists; ++list) {
                if (taken[list] < lengths[list]) {
                    const Proposal next = classic::readProposal(heads[list] + start + taken[list], site);
                    if (best < 0 || math::rankOf(next.score()) > math::rankOf(chosen.score())) {
                        best = list;
                        chosen = next;
                    }
                }
            }
            *writeUb(out + start + at, 1, Pipe::Vector, site) = chosen;
            if (++taken[best] == lengths[best] && info.ifExhaustedSuspension) {
                return;
            }
        }
    }
}

}  // namespace AscendC
