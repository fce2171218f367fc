// Streams, events and callbacks.
#include <chrono>
#include <thread>

#include "../call.h"

namespace ascbuild::acl {
namespace {

using Time = std::chrono::steady_clock;

struct Event : Handle {
    static constexpr const char* kKind = "event";

    uint32_t flags = 0;
    // It is of the older kind, for which a stream may wait before it is recorded.
    bool isResettable = false;
    // What its latest record has captured. The ticket is zero if there is none.
    Clock clock = {};
    Ticket ticket = 0;
    // Those of the records that have last been queried, and reset.
    Ticket queried = 0, wasReset = 0;
    Time::time_point time = {};
};

struct Recording final : Work {
    explicit Recording(Event& event) : event(event) {}
    void run() override { event.time = event.ticket == ticket ? Time::now() : event.time; }
    bool hasEffect() const override { return false; }

    Event& event;
};

struct Callback final : Work {
    Callback(aclrtHostFunc function, void* argument) : function(function), argument(argument) {}

    void run() override {
        memory.liftHolds();
        function(argument);
    }

    const aclrtHostFunc function;
    void* const argument;
};

// A program may wait for a callback by means of its own. So one that stops calling the runtime counts as waiting.
void runWhenQuiet(const Clock& clock) {
    static Clock& awaited = *new Clock;
    static bool isWatching = false;
    awaited.join(clock);
    if (std::exchange(isWatching, true)) {
        return;
    }
    std::thread([] {
        for (uint64_t seen = 0;;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
            const Call call;
            if (std::exchange(seen, process.calls) + 1 == process.calls) {
                streams.wait(awaited);
            }
            if (streams.isDone(awaited)) {
                isWatching = false;
                return;
            }
        }
    }).detach();
}

// The first query finds work not ready, as it may on a device. The next one waits, so that polling ends.
bool query(const Clock& clock, Ticket latest, Ticket& queried) {
    if (std::exchange(queried, latest) == latest) {
        streams.wait(clock);
    }
    return streams.isDone(clock);
}

aclError createStream(Call& call, aclrtStream* stream, uint32_t flags) {
    if (flags & (ACL_STREAM_PERSISTENT | ACL_STREAM_CPU_SCHEDULE | ACL_STREAM_DEVICE_USE_ONLY)) {
        call.refuse(formatted("with flags 0x%x, for a stream that the host does not drive", flags));
    }
    if (DeviceContext* const context = call.has(stream, "stream") ? call.context() : nullptr) {
        *stream = context->streams.emplace_back(process.make<Stream>());
    }
    return call.error;
}

aclError destroyStream(Call& call, aclrtStream stream, bool waits) {
    Stream* const found = call.find<Stream>(stream, true);
    if (!found) {
        return call.error;
    }
    if (found->isDefault) {
        return call.fault("bad-handle", ACL_ERROR_RT_PARAM_INVALID, "a default stream ends only with its context");
    }
    // CANN's own examples count on a device having done the work by then.
    if (const Work* const work = waits ? nullptr : streams.firstEffect(found->slot)) {
        findings.warn("discouraged", formatted("nothing has waited for %s at %s, which a device may now drop; call "
                                               "aclrtSynchronizeStream first",
                                               work->name.c_str(), placeIn(work->trail).c_str()));
    }
    destroy(*found, callers());
    return ACL_SUCCESS;
}

aclError createEvent(Call& call, aclrtEvent* event, uint32_t flags, bool isResettable) {
    if (flags & (ACL_EVENT_DEVICE_USE_ONLY | ACL_EVENT_EXTERNAL | ACL_EVENT_IPC)) {
        call.refuse(formatted("with flags 0x%x, for an event that others than this process use", flags));
    }
    if (call.has(event, "event") && call.context()) {
        Event* const made = process.make<Event>();
        made->flags = flags;
        made->isResettable = isResettable;
        *event = made;
    }
    return call.error;
}

aclError queryEvent(Call& call, aclrtEvent event, const void* status, bool& isComplete) {
    if (Event* const found = call.has(status, "status") ? call.find<Event>(event) : nullptr) {
        isComplete = query(found->clock, found->ticket, found->queried);
    }
    return call.error;
}

}  // namespace
}  // namespace ascbuild::acl

using namespace ascbuild::acl;

aclError aclrtCreateStream(aclrtStream* stream) {
    Call call;
    return createStream(call, stream, 0);
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t flag) {
    Call call;
    return createStream(call, stream, flag);
}

aclError aclrtDestroyStream(aclrtStream stream) {
    Call call;
    return destroyStream(call, stream, true);
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
    Call call;
    return destroyStream(call, stream, false);
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    Call call;
    if (const Stream* const found = call.stream(stream)) {
        streams.wait(streams.clockOf(found->slot));
    }
    return call.error;
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
    Call call;
    if (Stream* const found = call.has(status, "status") ? call.stream(stream) : nullptr) {
        const Clock& clock = streams.clockOf(found->slot);
        *status =
            query(clock, clock.latest(), found->queried) ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    }
    return call.error;
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId) {
    Call call;
    if (const Stream* const found = call.has(streamId, "streamId") ? call.stream(stream) : nullptr) {
        *streamId = found->slot;
    }
    return call.error;
}

// Work that fails ends the program, so no later work runs in either mode.
aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
    Call call;
    if (call.stream(stream) && mode != ACL_CONTINUE_ON_FAILURE && mode != ACL_STOP_ON_FAILURE) {
        return call.fault("bad-argument", ACL_ERROR_RT_PARAM_INVALID, formatted("%" PRIu64 " is no mode", mode));
    }
    return call.error;
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
    Call call;
    if (const Stream* const found = call.has(reinterpret_cast<void*>(fn), "fn") ? call.stream(stream) : nullptr) {
        call.submit(*found, new Callback(fn, args));
        runWhenQuiet(streams.clockOf(found->slot));
    }
    return call.error;
}

aclError aclrtCreateEvent(aclrtEvent* event) {
    Call call;
    return createEvent(call, event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE, false);
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
    Call call;
    return createEvent(call, event, flag, flag & ACL_EVENT_SYNC);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
    Call call;
    return createEvent(call, event, flag, false);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    Call call;
    if (Event* const found = call.find<Event>(event, true)) {
        found->isAlive = false;
        found->destroyer = callers();
    }
    return call.error;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    Call call;
    Event* const found = call.find<Event>(event);
    if (const Stream* const target = found ? call.stream(stream) : nullptr) {
        call.submit(*target, new Recording(*found));
        found->clock = streams.clockOf(target->slot);
        found->ticket = streams.now();
    }
    return call.error;
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    Call call;
    Event* const found = call.find<Event>(event);
    if (found && call.stream(stream) && !found->isResettable) {
        findings.warn("discouraged", "only an event from aclrtCreateEventWithFlag with ACL_EVENT_SYNC may be reset");
    }
    if (found && call.error == ACL_SUCCESS) {
        found->wasReset = found->ticket;
    }
    return call.error;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    Call call;
    const Event* const found = call.find<Event>(event);
    const Stream* const waiter = found ? call.stream(stream) : nullptr;
    if (!waiter) {
        return call.error;
    }
    if (!(found->flags & ACL_EVENT_SYNC)) {
        findings.warn("discouraged", "a stream may wait only for an event that was created with ACL_EVENT_SYNC");
    }
    if (found->isResettable && found->ticket == found->wasReset) {
        call.refuse("for an event that is yet to be recorded");
    }
    streams.clockOf(waiter->slot).join(found->clock);
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    Call call;
    if (const Event* const found = call.find<Event>(event)) {
        streams.wait(found->clock);
    }
    return call.error;
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t) { return aclrtSynchronizeEvent(event); }

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
    Call call;
    if (bool isComplete = false; queryEvent(call, event, status, isComplete) == ACL_SUCCESS) {
        *status = isComplete ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    }
    return call.error;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
    Call call;
    if (bool isComplete = false; queryEvent(call, event, status, isComplete) == ACL_SUCCESS) {
        *status = isComplete ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    }
    return call.error;
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
    Call call;
    const Event* const start = call.has(ms, "ms") ? call.find<Event>(startEvent) : nullptr;
    const Event* const end = start ? call.find<Event>(endEvent) : nullptr;
    if (!end) {
        return call.error;
    }
    if (!start->ticket || !end->ticket || !(start->flags & end->flags & ACL_EVENT_TIME_LINE)) {
        return call.warn(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                         "both events must have been recorded, and created with ACL_EVENT_TIME_LINE if with flags");
    }
    if (!streams.isDone(end->clock)) {
        return call.fault("missing-wait", ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                          "nothing has waited for the end event; call aclrtSynchronizeEvent first");
    }
    streams.wait(start->clock);
    findings.warn("simulated-time", "this is the time that the simulator took, and says nothing of a device's");
    *ms = std::chrono::duration<float, std::milli>(end->time - start->time).count();
    return ACL_SUCCESS;
}
