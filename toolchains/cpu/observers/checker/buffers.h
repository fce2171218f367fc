// Keeps an access to a core's memory inside its own queue or TBuf buffer. An access carries only an address, so its
// buffer is taken from the tensors that the kernel has used most recently.
#pragma once

#include <algorithm>

#include "notebook.h"

namespace ascbuild::sim::checker {

class Buffers {
public:
    void view(const uint8_t* address, const Extent& extent) {
        if (address == nullptr) {
            views_.clear();
            stray_ = nullptr;
            return;
        }
        batch_ += std::exchange(accessed_, false);
        const View view{extent, batch_};
        if (!view.contains(address)) {
            stray_ = address;
            strayOwner_ = view;
        } else if (address == stray_) {
            stray_ = nullptr;
        }
        auto known = std::find_if(views_.begin(), views_.end(), [&](const View& other) {
            return other.begin == extent.begin && other.bytes == extent.bytes;
        });
        if (known == views_.end()) {
            known = views_.insert(known, view);
        }
        std::move_backward(views_.begin(), known, known + 1);
        views_.front() = view;
    }

    // Numbers the call that is under way, since each one uses its tensors before it accesses memory.
    uint64_t call() const { return batch_; }

    // False if the access has left its buffer, or the buffer is free.
    bool admits(Notebook& notebook, const Memory& memory, const Access& access, Place& place) {
        accessed_ = true;
        const View* owner = access.address == stray_ ? &strayOwner_ : containing(access.address);
        if (const View* previous = runsOnFrom(memory, access, place, owner)) {
            owner = previous;
        }
        if (owner == nullptr && notebook.launch.core()->isOfGrid) {
            owner = nearest(access.address);
        }
        if (owner == nullptr || owner->allotment == nullptr) {
            return true;
        }
        const bool isCurrent = owner->allotment->address == owner->begin;
        const auto complain = [&](const char* kind, const char* ending) {
            if (notebook.isNew(kind, &place)) {
                const Trail origin = notebook.launch.keep(trailOf(isCurrent ? owner->allotment->origin : kNowhere));
                notebook.fault(kind, place, memory.spot(access.address),
                               formatted("%s at byte %td of the %u-byte buffer from {there}%s", access.words().c_str(),
                                         access.address - owner->begin, owner->bytes, ending),
                               origin);
            }
            return false;
        };
        if (!owner->contains(access.address) || !owner->contains(access.wanted().end() - 1)) {
            // An unrolled register loop may load once more than it needs.
            return access.use == Use::Peek ? false : complain(memory.overrunKind(), "");
        }
        if (isCurrent && owner->allotment->enqueued.line != 0 && notebook.isNewNote("discouraged", &place)) {
            Launch& launch = notebook.launch;
            notebook.warn("discouraged",
                          "this tensor has been in its queue since the EnQue at {there}; DeQue it before using it",
                          memory.spot(access.address), place.trail, launch.keep(trailOf(owner->allotment->enqueued)));
        }
        return !isCurrent || owner->allotment->allocated || complain("use-after-free", ", after its FreeTensor");
    }

private:
    struct View : Extent {
        // Tensors that are used with no access between them, such as one call's operands, share this.
        uint64_t batch;

        bool contains(const uint8_t* address) const { return static_cast<uint64_t>(address - begin) < bytes; }
    };

    const View* containing(const uint8_t* address) const {
        const auto found =
            std::find_if(views_.begin(), views_.end(), [&](const View& view) { return view.contains(address); });
        return found == views_.end() ? nullptr : &*found;
    }

    const View* nearest(const uint8_t* address) const {
        const auto distance = [=](const View& view) {
            return larger(view.begin - address, address - view.begin - view.bytes);
        };
        const auto found = std::min_element(views_.begin(), views_.end(),
                                            [&](const View& a, const View& b) { return distance(a) < distance(b); });
        return found == views_.end() ? nullptr : &*found;
    }

    // The buffer that a copy's rows, a call's repeats or a register loop have just run out of, if any.
    const View* runsOnFrom(const Memory& memory, const Access& access, Place& place, const View* landing) const {
        const uint8_t*& previousEnd = place.ubEnd[access.writes()];
        const bool isSameRun = std::exchange(place.viewBatch[access.writes()], batch_) == batch_;
        const bool isCopy = access.pipe >= Pipe::Mte1;
        if (isSameRun && previousEnd && memory.holds(previousEnd - 1) &&
            (isCopy ? access.address >= previousEnd : access.address == previousEnd)) {
            const View* previous = containing(previousEnd - 1);
            if (previous && previous != landing && (!landing || landing->batch < previous->batch)) {
                return previous;
            }
        }
        previousEnd = access.end();
        return nullptr;
    }

    // The most recent first.
    std::vector<View> views_;
    // A tensor that an offset has moved out of its buffer altogether.
    const uint8_t* stray_ = nullptr;
    View strayOwner_{};
    uint64_t batch_ = 1;
    bool accessed_ = false;
};

}  // namespace ascbuild::sim::checker
