// A TPipe or a LocalMemAllocator shares out all of a memory, which may so have only one at a time. One that never gives
// out a byte does no harm around another.
#pragma once

#include "core.h"

namespace ascbuild::sim::checker {

class Owners {
public:
    explicit Owners(CoreChecker& core) : core_(core) {}

    void follow(Tenure tenure, const void* object, Site site) {
        Owner* const end = all_ + count_;
        Owner* const owner = std::find_if(all_, end, [=](const Owner& one) { return one.object == object; });
        if (tenure == Tenure::GiveOut) {
            return owner != end ? giveOut(*owner, site) : void();
        }
        if (owner != end) {
            if (tenure == Tenure::Begin && owner->hasGivenOut) {
                core_.remark({"discouraged", false,
                              "this TPipe is still in use; call Destroy before Init, or call Reset", site});
            }
            count_ = std::move(owner + 1, end, owner) - all_;
        }
        if (tenure == Tenure::Begin && count_ != std::size(all_)) {
            begin(object, site);
        }
    }

    void clear() { count_ = 0; }

private:
    struct Owner {
        const void* object = nullptr;
        Site origin = kNowhere;
        bool hasGivenOut = false;
    };

    void begin(const void* object, Site site) {
        if (count_ != 0 && all_[count_ - 1].hasGivenOut) {
            clash(site, all_[count_ - 1].origin);
        } else if (count_ != 0) {
            core_.remark({"discouraged", false,
                          "there may be only one TPipe or LocalMemAllocator at a time; drop the one at {there}", site,
                          all_[count_ - 1].origin});
        }
        all_[count_++] = {object, site};
    }

    void giveOut(Owner& owner, Site site) {
        owner.hasGivenOut = true;
        for (const Owner* other = all_; other != all_ + count_; ++other) {
            if (other != &owner && other->hasGivenOut) {
                return other > &owner ? clash(other->origin, site) : clash(owner.origin, other->origin);
            }
        }
    }

    void clash(Site newer, Site older) {
        core_.remark(
            {"queue-misuse", true,
             "this shares out the same memory as the TPipe or LocalMemAllocator in use at {there}; keep one, or "
             "Destroy the first",
             newer, older});
    }

    CoreChecker& core_;
    // The oldest first.
    Owner all_[8];
    size_t count_ = 0;
};

}  // namespace ascbuild::sim::checker
