// Cores and SIMT threads as fibers. They run in order and switch only where they wait, so a launch is deterministic.
#pragma once

#include <ucontext.h>

#include <deque>
#include <functional>

#include "pages.h"

namespace ascbuild {

class TaskGroup {
public:
    using Body = std::function<void(uint32_t index, uint32_t slot)>;

    // At most `slots` tasks are alive at once. A task that never waits hands its fiber to the next.
    static void run(uint32_t count, uint32_t slots, const Body& body) {
        TaskGroup group(count, body);
        TaskGroup* const outer = std::exchange(innermost_, &group);
        group.schedule(slots);
        innermost_ = outer;
    }

    static bool wait(bool (*ready)(void*), void* context) {
        if (!ready(context)) {
            innermost_->park({ready, context});
        }
        return !innermost_->deadlocked_;
    }

    // Gives each of the other tasks a turn.
    static void yield() {
        innermost_->park({[](void*) { return true; }, nullptr});
    }

private:
    static constexpr size_t kStackBytes = 1 << 20;

    struct Condition {
        bool (*ready)(void*);
        void* context;
    };

    struct Fiber {
        ucontext_t context;
        uint8_t* stack;
        uint32_t slot;
        // Empty while the fiber runs, and once it has finished.
        Condition awaited;
    };

    TaskGroup(uint32_t count, const Body& body) : count_(count), body_(body) {}

    void schedule(uint32_t slots) {
        for (;;) {
            while (next_ < count_ && fibers_.size() < slots) {
                resume(newFiber());
            }
            Fiber* waiting = nullptr;
            bool moved = false;
            for (Fiber& fiber : fibers_) {
                if (fiber.awaited.ready && fiber.awaited.ready(fiber.awaited.context)) {
                    resume(fiber);
                    moved = true;
                } else if (fiber.awaited.ready && !waiting) {
                    waiting = &fiber;
                }
            }
            if (!moved && !waiting) {
                break;
            }
            if (!moved) {
                deadlocked_ = true;
                resume(*waiting);
            }
        }
        for (Fiber& fiber : fibers_) {
            spareStacks_.push_back(fiber.stack);
        }
    }

    Fiber& newFiber() {
        if (spareStacks_.empty()) {
            spareStacks_.push_back(mapGuarded(kStackBytes, kStackBytes));
        }
        Fiber& fiber = fibers_.emplace_back();
        fiber.slot = fibers_.size() - 1;
        fiber.stack = spareStacks_.back();
        spareStacks_.pop_back();
        getcontext(&fiber.context);
        fiber.context.uc_stack.ss_sp = fiber.stack;
        fiber.context.uc_stack.ss_size = kStackBytes;
        fiber.context.uc_link = &scheduler_;
        makecontext(&fiber.context, work, 0);
        return fiber;
    }

    void park(Condition condition) {
        Core* const core = state.core;
        running_->awaited = condition;
        swapcontext(&running_->context, &scheduler_);
        state.core = core;
    }

    void resume(Fiber& fiber) {
        fiber.awaited = {};
        running_ = &fiber;
        swapcontext(&scheduler_, &fiber.context);
    }

    static void work() {
        TaskGroup& group = *innermost_;
        const uint32_t slot = group.running_->slot;
        while (group.next_ < group.count_) {
            group.body_(group.next_++, slot);
        }
    }

    static inline TaskGroup* innermost_;
    static inline std::deque<uint8_t*> spareStacks_;

    const uint32_t count_;
    const Body& body_;
    uint32_t next_ = 0;
    bool deadlocked_ = false;
    // A context points into itself, so fibers must never move.
    std::deque<Fiber> fibers_;
    Fiber* running_ = nullptr;
    ucontext_t scheduler_;
};

}  // namespace ascbuild
