// Finds what a device would get wrong, or right only by luck: docs/checker.md.
#pragma once

#include "checker/global.h"
#include "checker/leftovers.h"
#include "checker/owners.h"

namespace ascbuild::sim {

class Checker final : public Observer {
public:
    static constexpr bool kWantsRawAccesses = true;

    explicit Checker(Launch& launch, const checker::Options& options = {}) : notebook_(launch, options) {}

    void onLaunchStart() override {
        registers_ = notebook_.launch.findRegisters();
        for (const Region& region : notebook_.launch.task.regions) {
            onRegion(region);
        }
    }

    void onRegion(const Region& region) override {
        regions_.push_back(owned_.make<checker::RegionChecker>(notebook_, visitors_, region));
    }

    void onCoreStart(const Core& core) override {
        checker::CoreChecker*& own = cores_[core.slot];
        if (!own) {
            own = owned_.make<checker::CoreChecker>(notebook_, core);
            caches_[core.slot] = owned_.make<checker::DataCache>(visitors_, *own);
        }
        for (checker::Owners*& owners : owners_[core.slot]) {
            owners = owners ? owners : owned_.make<checker::Owners>(*own);
            owners->clear();
        }
        own->start();
    }

    void onThreads(const Core&) override {
        settleReference();
        if (notebook_.options.stopsAtThreads) {
            Launch::stop("threads", {}, kNowhere, "%s", "");
        }
    }

    void onLocalAccess(const Core& core, const Memory& memory, const Access& access) override {
        checker::Place& place = notebook_.placeOf(core, access.site);
        if (memory.owner == &core) {
            cores_[core.slot]->access(memory, access, place);
        } else {
            cores_[core.slot]->visit(*cores_[memory.owner->slot], memory, access, place);
        }
    }

    void onGlobalAccess(const Core& core, const Region& region, const Access& access) override {
        // A SIMT kernel comes here for every element, and most of them need no check.
        if (access.use == Use::Write && access.isRaw()) {
            checkStore(core, region, access);
        } else if (access.writes() || access.end() > region.start + region.bytes ||
                   (region.role != Role::Input && !(access.isRaw() && checkerOf(region).isLikeInput()))) {
            check(core, region, access);
        }
    }

    void onCache(const Core& core, CacheStep step, const uint8_t* address) override {
        settleReference();
        checker::DataCache& cache = *caches_[core.slot];
        if (step == CacheStep::CleanAll) {
            return cache.cleanAll();
        }
        for (checker::RegionChecker* region : regions_) {
            if (region->holds(address)) {
                step == CacheStep::Preload ? region->lines.preload(address, cache)
                                           : region->lines.clean(address, cache);
            }
        }
    }

    void onRemark(const Core& core, const Remark& remark) override { cores_[core.slot]->remark(remark); }

    void onTenure(const Core& core, Tenure tenure, Space space, const void* owner, Site site) override {
        owners_[core.slot][indexOf(space)]->follow(tenure, owner, site);
    }

    void onOrder(const Core& core, const Order& order) override {
        settleReference();
        if (order.ordering == Ordering::Heed) {
            cores_[core.slot]->awaitedVisitors = visitors_.size();
        }
        cores_[core.slot]->order(order);
    }

    void onView(const Core& core, const uint8_t* address, const Extent& extent) override {
        cores_[core.slot]->buffers.view(address, extent);
    }

    void onLeft(const Core& core, Left how, const uint8_t* begin, const uint8_t* end, const char* why,
                Site site) override {
        const checker::Omission omission{begin, end, why, &notebook_.placeOf(core, site)};
        if (const Memory& ub = core.memory(Space::Ub); begin >= ub.start && begin < ub.end()) {
            return cores_[core.slot]->leave(how, omission);
        }
        for (checker::RegionChecker* region : regions_) {
            if (region->holds(begin)) {
                region->drop(omission);
            }
        }
    }

    bool onPageFault(const Core& core, const uint8_t* address) override {
        for (checker::RegionChecker* region : regions_) {
            if (region->excuse(core, address)) {
                return true;
            }
        }
        return false;
    }

    void onCoreFinish(const Core& core) override {
        settleReference();
        cores_[core.slot]->settleRewrites();
        cores_[core.slot]->pipes.finish();
        if (registers_) {
            checker::findLeftovers(*registers_, *cores_[core.slot]);
        }
        cores_[core.slot]->deadWrites.finish(core);
        caches_[core.slot]->finish(notebook_);
    }

    void onLaunchFinish() override {
        for (const checker::RegionChecker* region : regions_) {
            region->finish();
        }
        checker::findUnmetFlags(notebook_);
    }

    void onLaunchEnd() override {
        for (checker::RegionChecker* region : regions_) {
            region->unprotect();
        }
    }

private:
    // The latest element of global memory that the scalar unit has read, with the value that it had.
    struct Reference {
        const Core* core;
        const Region* region;
        Access access;
        uint64_t value;
    };

    // A tensor's operator() announces a read, and the kernel may then store through it.
    void settleReference() {
        const Core* const core = reference_.core;
        if (core) {
            reference_.core = nullptr;
            Access store = reference_.access;
            store.use = Use::Write;
            if (core == notebook_.launch.core() && std::memcmp(store.address, &reference_.value, store.bytes) != 0) {
                check(*core, *reference_.region, store);
            }
        }
    }

    checker::RegionChecker& checkerOf(const Region& region) const {
        return *regions_[&region - notebook_.launch.task.regions.data()];
    }

    __attribute__((noinline)) void check(const Core& core, const Region& region, const Access& access) {
        settleReference();
        checkerOf(region).access(access, notebook_.placeOf(core, access.site), *cores_[core.slot], *caches_[core.slot]);
        if (access.use == Use::Read && access.isCached() && access.bytes <= sizeof reference_.value &&
            region.role != Role::Input) {
            reference_ = {&core, &region, access, 0};
            std::memcpy(&reference_.value, access.address, access.bytes);
        }
    }

    __attribute__((noinline, flatten)) void checkStore(const Core& core, const Region& region, const Access& access) {
        checker::Place& place = notebook_.placeOf(core, access.site);
        if (!checkerOf(region).extendsOwnWrites(access, place, *cores_[core.slot])) {
            check(core, region, access);
        }
    }

    checker::Notebook notebook_;
    checker::Visitors visitors_;
    Reference reference_{nullptr, nullptr, {Use::Read, Pipe::Scalar, nullptr, 0, kNowhere}, 0};
    checker::CoreChecker* cores_[kMaxSlots] = {};
    checker::DataCache* caches_[kMaxSlots] = {};
    checker::Owners* owners_[kMaxSlots][kMemories] = {};
    const Registers* registers_ = nullptr;
    std::vector<checker::RegionChecker*> regions_;
    Owned owned_;
};

}  // namespace ascbuild::sim
