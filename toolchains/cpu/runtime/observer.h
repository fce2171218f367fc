// The events of a launch. An observer overrides those that it wants, and `Launch::observe` enables it. It speaks
// through `Launch::report`, `measure` and `stop`, and knows no other observer.
#pragma once

#include "core.h"

namespace ascbuild::sim {

class Launch;

// One step of a synchronisation between a core's pipes.
struct Order {
    Ordering ordering;
    Pipe from, to;
    // Both halves of a signal have the same number, from 1 on each core, and for Arrive and Meet in the launch. It
    // is zero for the other orderings.
    uint32_t signal;
    Site site;
};

class Observer {
public:
    // Whether it also wants the plain loads and stores of SIMT threads, from a kernel that was built to tell of them.
    static constexpr bool kWantsRawAccesses = false;

    virtual void onLaunchStart() {}
    virtual void onCoreStart(const Core&) {}
    // The core is about to run SIMT threads.
    virtual void onThreads(const Core&) {}

    // These five are frequent, and go only to those that override them. An access is in bounds, and is yet to happen.
    // The memory may be that of another core of the block.
    virtual void onLocalAccess(const Core&, const Memory&, const Access&) {}
    virtual void onGlobalAccess(const Core&, const Region&, const Access&) {}
    virtual void onOrder(const Core&, const Order&) {}
    virtual void onMilestone(const Core&, Milestone, uint64_t /*value*/, Site) {}
    // The kernel is about to use `address` through a tensor. A null address means that all buffers are given up.
    virtual void onView(const Core&, const uint8_t* /*address*/, const Extent&) {}

    // A call has left these bytes without the value that the kernel may expect. Outside UB they can only be dropped.
    virtual void onLeft(const Core&, Left, const uint8_t* /*begin*/, const uint8_t* /*end*/, const char* /*why*/,
                        Site) {}
    virtual void onCache(const Core&, CacheStep, const uint8_t* /*address*/) {}
    virtual void onRemark(const Core&, const Remark&) {}
    virtual void onTenure(const Core&, Tenure, Space, const void* /*owner*/, Site) {}
    // The kernel has shared out that memory up to byte `end`.
    virtual void onReserve(const Core&, const Memory&, uint32_t /*end*/) {}
    // An access has raised a signal. True if this observer protected that page, and the kernel can now go on.
    virtual bool onPageFault(const Core&, const uint8_t* /*address*/) { return false; }
    // An access to global memory lies in no region. True if this observer has added one, which may hold it.
    virtual bool onStrangeAccess(const Access&) { return false; }
    virtual void onRegion(const Region&) {}
    virtual void onFinding(const Finding&) {}

    // Neither of these comes once the launch has been stopped.
    virtual void onCoreFinish(const Core&) {}
    virtual void onLaunchFinish() {}

    // These two always come: the last chance to measure, and then the whole report. After a stop, the kernel's frames
    // are still on the stack.
    virtual void onLaunchEnd() {}
    virtual void onReport(const Report&) {}

protected:
    ~Observer() = default;
};

}  // namespace ascbuild::sim
