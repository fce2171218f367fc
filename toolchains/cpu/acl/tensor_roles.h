// An allocation may hold many tensors. An aclnn call says where each lies, and which of them the kernel may write.
#pragma once

#include "footprint.h"

namespace ascbuild::acl {

struct TensorSpan {
    bool isNear(const uint8_t* begin, const uint8_t* end) const { return begin < start + bytes && start < end; }
    // A copy engine moves whole blocks.
    bool holds(const uint8_t* begin, const uint8_t* end) const {
        return start <= begin && end <= start + alignUp<size_t>(bytes, sim::kBlock);
    }

    std::string name;
    const uint8_t* start;
    size_t bytes;
    bool isWritable;
    // It is an output, and the kernel must write all of it.
    bool isOwed;
};

class TensorRoles final : public sim::Observer {
public:
    static constexpr bool kWantsRawAccesses = true;

    TensorRoles(sim::Launch& launch, const std::vector<TensorSpan>& spans) : launch_(launch), spans_(spans) {}

    void onGlobalAccess(const sim::Core& core, const sim::Region& region, const sim::Access& access) override {
        // The checker tells of what leaves the allocation.
        const uint8_t *begin = access.address, *end = access.end();
        if (!access.writes() || end > region.start + region.bytes || (last_ && last_->holds(begin, end))) {
            return;
        }
        const TensorSpan *input = nullptr, *before = nullptr;
        for (const TensorSpan& span : spans_) {
            if (span.isWritable && span.holds(begin, end)) {
                last_ = &span;
                return;
            }
            input = !span.isWritable && span.isNear(begin, end) ? &span : input;
            if (span.isWritable && region.holds(span.start, 1) && span.start <= begin) {
                before = before && before->start > span.start ? before : &span;
            }
        }
        // Tensors of a list may follow each other, and one copy may fill several.
        if ((input || before) && !isCovered(begin, end) && lines_.insert(access.site.line).second) {
            const TensorSpan& span = input ? *input : *before;
            const std::string message = formatted("%s at byte %td of '%s', which ", access.words().c_str(),
                                                  begin - span.start, span.name.c_str()) +
                                        (input ? "is an input" : formatted("has %zu bytes", span.bytes));
            launch_.report({input ? "input-overwritten" : "global-out-of-bounds",
                            launch_.keep(message),
                            static_cast<int>(core.index),
                            {launch_.keep(span.name), begin - span.start},
                            launch_.trailHere(access.site)});
        }
    }

    // Once the launch's footprints are committed. It is only a warning, since a caller may have put results there.
    static void warnOfGaps(const std::vector<TensorSpan>& spans, const std::deque<Footprint>& footprints,
                           const Work& work) {
        for (const TensorSpan& span : spans) {
            for (const Footprint& footprint : footprints) {
                const size_t from = span.start - footprint.allocation.start, room = footprint.allocation.bytes;
                if (!span.isOwed || from >= room) {
                    continue;
                }
                const size_t to = smaller(from + span.bytes, room), gap = footprint.firstUnwritten({from, to});
                if (gap != to) {
                    findings.warn("output-unwritten",
                                  formatted("the kernel of %s does not write byte %zu of '%s', which has %zu bytes, so "
                                            "that keeps what it held",
                                            work.name.c_str(), gap - from, span.name.c_str(), span.bytes),
                                  work.trail);
                }
            }
        }
    }

private:
    bool isCovered(const uint8_t* begin, const uint8_t* end) const {
        for (const TensorSpan& span : spans_) {
            if (span.isWritable && span.isNear(begin, begin + 1)) {
                return span.holds(begin, end) || isCovered(span.start + span.bytes, end);
            }
        }
        return false;
    }

    sim::Launch& launch_;
    const std::vector<TensorSpan>& spans_;
    const TensorSpan* last_ = nullptr;
    std::set<int> lines_;
};

}  // namespace ascbuild::acl
