// Cores and SIMT threads as fibers. They run in order and switch only where they wait, so a launch is deterministic.
#pragma once

#include <ucontext.h>

#include "owned.h"
#include "pages.h"

namespace ascbuild::sim {

// It owns all that its tasks' groups use, so they can be abandoned at any point.
class Scheduler {
public:
    // At most `slots` tasks are alive at once, and one that never waits hands its fiber to the next.
    // False if there is no room for a stack.
    template <class Body>
    [[nodiscard]] bool run(uint32_t count, uint32_t slots, Body body) {
        Group group{count, [](void* body, uint32_t index, uint32_t slot) { (*static_cast<Body*>(body))(index, slot); },
                    &body};
        Group* const outer = std::exchange(innermost_, &group);
        const bool hasRun = schedule(group, slots);
        innermost_ = outer;
        return hasRun;
    }

    // Lets the other tasks of the innermost group run until `ready`, and at least once. False means it never will be.
    bool park(bool (*ready)(void*), void* closure) {
        Group& group = *innermost_;
        group.current->awaited = {ready, closure};
        swapcontext(&group.current->context, &group.scheduler);
        return !group.isDeadlocked;
    }

private:
    static constexpr size_t kStackBytes = 1 << 20;

    struct Condition {
        bool (*ready)(void*);
        void* closure;
    };

    struct Fiber {
        ucontext_t context;
        Pages stack;
        uint32_t slot;
        // Empty while the fiber runs, and once it has finished.
        Condition awaited;
        // In its group, or among the spare ones.
        Fiber* next;
    };

    struct Group {
        uint32_t count;
        void (*run)(void* body, uint32_t index, uint32_t slot);
        void* body;
        uint32_t started = 0;
        bool isDeadlocked = false;
        Fiber* current = nullptr;
        ucontext_t scheduler = {};
    };

    bool schedule(Group& group, uint32_t slots) {
        Fiber* first = nullptr;
        Fiber** end = &first;
        for (uint32_t slot = 0; slot < slots && group.started < group.count; ++slot) {
            Fiber* const fiber = *end = newFiber(group, slot);
            if (!fiber) {
                return false;
            }
            end = &fiber->next;
            resume(group, *fiber);
        }
        while (takeTurns(group, first)) {
        }
        *end = spare_;
        spare_ = first;
        return true;
    }

    // False once all have finished.
    static bool takeTurns(Group& group, Fiber* first) {
        Fiber* waiting = nullptr;
        bool moved = false;
        for (Fiber* fiber = first; fiber; fiber = fiber->next) {
            if (fiber->awaited.ready && fiber->awaited.ready(fiber->awaited.closure)) {
                resume(group, *fiber);
                moved = true;
            } else if (fiber->awaited.ready && !waiting) {
                waiting = fiber;
            }
        }
        if (!moved && waiting) {
            group.isDeadlocked = true;
            resume(group, *waiting);
        }
        return moved || waiting;
    }

    Fiber* newFiber(Group& group, uint32_t slot) {
        Fiber* const fiber = spare_ ? std::exchange(spare_, spare_->next) : fibers_.make<Fiber>();
        if (!fiber->stack.start() && !fiber->stack.map(kStackBytes, kStackBytes)) {
            return nullptr;
        }
        fiber->slot = slot;
        fiber->next = nullptr;
        getcontext(&fiber->context);
        fiber->context.uc_stack.ss_sp = fiber->stack.start();
        fiber->context.uc_stack.ss_size = kStackBytes;
        fiber->context.uc_link = &group.scheduler;
        // makecontext passes only ints.
        const uint64_t address = reinterpret_cast<uintptr_t>(&group);
        makecontext(&fiber->context, reinterpret_cast<void (*)()>(work), 2, uint32_t(address >> 32), uint32_t(address));
        return fiber;
    }

    static void resume(Group& group, Fiber& fiber) {
        fiber.awaited = {};
        group.current = &fiber;
        swapcontext(&group.scheduler, &fiber.context);
    }

    static void work(uint32_t high, uint32_t low) {
        Group& group = *reinterpret_cast<Group*>(uint64_t{high} << 32 | low);
        const uint32_t slot = group.current->slot;
        while (group.started < group.count) {
            group.run(group.body, group.started++, slot);
        }
    }

    Group* innermost_ = nullptr;
    Fiber* spare_ = nullptr;
    Owned fibers_;
};

}  // namespace ascbuild::sim
