// Cores and SIMT threads as fibers. They run in order and switch only where they wait, so a launch is deterministic.
#pragma once

#include <ucontext.h>

#include "owned.h"
#include "pages.h"

namespace ascbuild::sim {

// Where a fiber, or the scheduler of its group, goes on from.
class Continuation {
public:
    void startAt(void (*function)(uint32_t, uint32_t), const void* argument, uint8_t* stack, size_t bytes) {
        getcontext(&context_);
        context_.uc_stack.ss_sp = stack;
        context_.uc_stack.ss_size = bytes;
        context_.uc_link = nullptr;
        // makecontext passes only ints.
        const uint64_t address = reinterpret_cast<uintptr_t>(argument);
        makecontext(&context_, reinterpret_cast<void (*)()>(function), 2, uint32_t(address >> 32), uint32_t(address));
    }

#ifdef __x86_64__
    // Threads switch millions of times, and swapcontext would make a system call for each.
    __attribute__((noinline)) void switchTo(Continuation& other) {
        isSaved_ = true;
        if (__builtin_setjmp(registers_) == 0) {
            other.enter();
        }
    }

private:
    __attribute__((noinline)) void enter() {
        if (isSaved_) {
            __builtin_longjmp(registers_, 1);
        }
        setcontext(&context_);
    }

    bool isSaved_ = false;
    void* registers_[5];
#else
    void switchTo(Continuation& other) { swapcontext(&context_, &other.context_); }

private:
#endif
    ucontext_t context_;
};

// It owns all that its tasks' groups use, so they can be abandoned at any point.
class Scheduler {
public:
    // At most `slots` tasks are alive at once, and one that never waits hands its fiber to the next. They run in gangs
    // of `gang`, each as far as it can before the next. `idle` runs in the outer group, after each round in which one
    // has given way. False if there is no room for a stack.
    template <class Body>
    [[nodiscard]] bool run(uint32_t count, uint32_t slots, Body body, uint32_t gang = ~0u, void (*idle)() = nullptr) {
        Group group{count, [](void* body, uint32_t index, uint32_t slot) { (*static_cast<Body*>(body))(index, slot); },
                    &body, innermost_};
        innermost_ = &group;
        const bool hasStarted = start(group, slots, gang);
        while (hasStarted && group.first) {
            takeTurns(group, idle);
        }
        innermost_ = group.outer;
        return hasStarted;
    }

    // Lets the other tasks of the innermost group run until `ready`, and at least once. False means it never will be.
    // With no `ready`, the task only gives way.
    bool park(bool (*ready)(void*), void* closure) {
        Group& group = *innermost_;
        group.current->ready = ready;
        group.current->closure = closure;
        group.current->continuation.switchTo(group.scheduler);
        return !group.isDeadlocked;
    }

    const void* stackEnd() const { return innermost_->current->stack.start() + kStackBytes; }

private:
    static constexpr size_t kStackBytes = 1 << 20;
    // A process may have only 65,530 mappings, and stacks with no guard between them count as one.
    static constexpr uint32_t kMostGuarded = 4096;

    struct Group;

    struct Fiber {
        bool (*ready)(void*);
        void* closure;
        // In its group, or among the spare ones.
        Fiber* next;
        // Null once it has finished.
        Group* group;
        uint32_t slot;
        // The end of its gang's indices.
        uint32_t gangEnd;
        Continuation continuation;
        Pages stack;
    };

    struct Group {
        uint32_t count;
        void (*run)(void* body, uint32_t index, uint32_t slot);
        void* body;
        Group* outer;
        uint32_t started = 0;
        bool isDeadlocked = false;
        // What the latest round has seen.
        bool hasMoved = false, hasGivenWay = false;
        // Of those that wait.
        Fiber* first = nullptr;
        Fiber* current = nullptr;
        Continuation scheduler = {};
    };

    bool start(Group& group, uint32_t slots, uint32_t gang) {
        Fiber** end = &group.first;
        for (uint32_t slot = 0; slot < slots && group.started < group.count;) {
            const uint32_t gangEnd = group.started + smaller(gang, group.count - group.started);
            Fiber** const lead = end;
            for (; slot < slots && group.started < gangEnd; ++slot) {
                Fiber* const fiber = *end = spareFiber();
                if (!fiber) {
                    return false;
                }
                fiber->next = nullptr;
                fiber->group = &group;
                fiber->slot = slot;
                fiber->gangEnd = gangEnd;
                end = resume(group, end);
            }
            end = *lead ? advanceGang(group, lead) : lead;
        }
        return true;
    }

    void takeTurns(Group& group, void (*idle)()) {
        group.hasMoved = group.hasGivenWay = false;
        for (Fiber** link = &group.first; *link;) {
            link = advanceGang(group, link);
        }
        if (!group.hasMoved) {
            group.isDeadlocked = true;
            resume(group, &group.first);
        } else if (group.hasGivenWay && idle) {
            innermost_ = group.outer;
            idle();
            innermost_ = &group;
        }
    }

    // Until none of the gang can move. One that gives way has a single turn. Returns the link to the next gang.
    Fiber** advanceGang(Group& group, Fiber** lead) {
        const uint32_t gangEnd = (*lead)->gangEnd;
        for (bool isFirstPass = true;; isFirstPass = false) {
            bool hasResumed = false;
            Fiber** link = lead;
            while (*link && (*link)->gangEnd == gangEnd) {
                Fiber& fiber = **link;
                if (fiber.ready ? !fiber.ready(fiber.closure) : !isFirstPass) {
                    link = &fiber.next;
                    continue;
                }
                link = resume(group, link);
                hasResumed = group.hasMoved = true;
                group.hasGivenWay |= fiber.group && !fiber.ready;
            }
            if (!hasResumed) {
                return link;
            }
        }
    }

    // Returns the link to the fiber after it. One that finishes becomes a spare.
    Fiber** resume(Group& group, Fiber** link) {
        Fiber& fiber = *(group.current = *link);
        group.scheduler.switchTo(fiber.continuation);
        if (fiber.group) {
            return &fiber.next;
        }
        *link = std::exchange(fiber.next, spare_);
        spare_ = &fiber;
        return link;
    }

    Fiber* spareFiber() {
        if (spare_) {
            return std::exchange(spare_, spare_->next);
        }
        Fiber* const fiber = fibers_.make<Fiber>();
        if (!fiber->stack.map(kStackBytes, ++made_ <= kMostGuarded ? kStackBytes : 0)) {
            return nullptr;
        }
        // A huge page would be filled for the few kilobytes that a thread uses.
        madvise(fiber->stack.start(), kStackBytes, MADV_NOHUGEPAGE);
        fiber->continuation.startAt(work, fiber, fiber->stack.start(), kStackBytes);
        return fiber;
    }

    [[noreturn]] static void work(uint32_t high, uint32_t low) {
        for (Fiber& fiber = *reinterpret_cast<Fiber*>(uint64_t{high} << 32 | low);;) {
            Group& group = *fiber.group;
            while (group.started < fiber.gangEnd) {
                group.run(group.body, group.started++, fiber.slot);
            }
            fiber.group = nullptr;
            fiber.continuation.switchTo(group.scheduler);
        }
    }

    Group* innermost_ = nullptr;
    Fiber* spare_ = nullptr;
    uint32_t made_ = 0;
    Owned fibers_;
};

}  // namespace ascbuild::sim
