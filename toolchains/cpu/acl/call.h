// One call of the runtime: its lock, its handles, and how it fails.
#pragma once

#include <mutex>
#include <optional>

#include <ascbuild/acl/runtime.h>

#include "streams.h"

namespace ascbuild::acl {

// Handles are never given back, so that one that was destroyed is known for that.
struct Handle {
    const char* const kind;
    bool isAlive = true;
    // The trail of its end.
    std::string destroyer = {};
    bool wentWithContext = false;
};

struct Stream : Handle {
    static constexpr const char* kKind = "stream";

    const size_t slot = streams.create();
    bool isDefault = false;
    // The latest work of which a query has said that it is not ready.
    Ticket queried = 0;
};

struct DeviceContext : Handle {
    static constexpr const char* kKind = "context";

    // The default one comes first.
    std::vector<Stream*> streams = {};
};

struct Process {
    std::recursive_mutex mutex;
    std::set<Handle*> handles;
    std::vector<DeviceContext*> contexts;
    // The one that aclrtSetDevice makes, and how many calls have asked for it.
    DeviceContext* primary = nullptr;
    uint64_t primaryUses = 0;
    uint64_t initialisations = 0;
    bool isFinalized = false;
    // aclInit's configuration stands in for aclrtSetDevice.
    bool hasDefaultDevice = false;
    // The trails of the latest calls that have destroyed a context, and finalised.
    std::string closer, finalizer;
    uint64_t calls = 0;
    // Programs name whichever device was free on their author's machine, so ours takes the first number that is used.
    std::optional<int32_t> deviceId;

    template <class T>
    T* make() {
        T* const made = new T{{T::kKind}};
        handles.insert(made);
        return made;
    }

    DeviceContext* makeContext() {
        DeviceContext* const context = contexts.emplace_back(make<DeviceContext>());
        context->streams.emplace_back(make<Stream>())->isDefault = true;
        return context;
    }

    DeviceContext* openPrimary() { return primary = primary ? primary : makeContext(); }
};

inline Process& process = *new Process;

// It has no destructor, since a thread's own destructors may still call.
struct ThreadState {
    DeviceContext* context;
    // It falls back on the primary context.
    bool hasSetDevice;
    aclError lastError;
    bool hasMessage;
    char* message;
};

inline thread_local ThreadState thisThread;

class Call {
public:
    // A launch knows its own `place`.
    explicit Call(const char* name = __builtin_FUNCTION(), std::string place = {})
        : name(name), place_(std::move(place)) {
        if (!supervisor.isOurs()) {
            giveUp("ascbuild does not implement ACL calls in a process that the program has forked");
        }
        process.mutex.lock();
        ++process.calls;
    }

    Call(const Call&) = delete;

    ~Call() {
        if (!streams.running()) {
            memory.release(streams.oldest());
            memory.restoreHolds();
        }
        process.mutex.unlock();
    }

    // The call fails as on a device. A program may count on that, as in asking whether a device is set.
    aclError fail(aclError code, const std::string& message) {
        std::free(std::exchange(thisThread.message, strdup(formatted("%s: %s", name, plain(message).c_str()).c_str())));
        thisThread.hasMessage = true;
        return thisThread.lastError = error = code;
    }

    // The same for a failure that does no harm in itself.
    aclError warn(aclError code, const std::string& message) {
        findings.warn("failed-call", formatted("%s fails with %d: %s", name, code, message.c_str()));
        return fail(code, message);
    }

    // And for one that is the program's fault.
    aclError fault(const char* kind, aclError code, const std::string& message) {
        findings.fault(kind, formatted("%s fails with %d: %s", name, code, message.c_str()), trail());
        return fail(code, message);
    }

    std::string trail() const { return place_ + callers(); }

    [[noreturn]] void refuse(const std::string& what) const { findings.stop("unsupported", name + (" " + what)); }

    // These give null or false once they have set `error`.

    bool has(const void* pointer, const char* parameter) {
        if (!pointer) {
            fault("bad-argument", ACL_ERROR_INVALID_PARAM, formatted("%s is null", parameter));
        }
        return pointer;
    }

    bool isDevice(int64_t id) {
        constexpr int kMostDevices = 64;
        if (id < 0 || id >= kMostDevices) {
            warn(ACL_ERROR_RT_INVALID_DEVICEID, formatted("there is no device %" PRId64, id));
            return false;
        }
        if (id != process.deviceId.value_or(id)) {
            refuse(formatted("for device %" PRId64 ": one device is simulated, and this program has used device %d", id,
                             *process.deviceId));
        }
        process.deviceId = id;
        return true;
    }

    static DeviceContext* contextIfAny() {
        if (process.isFinalized) {
            return nullptr;
        }
        if (thisThread.context && thisThread.context->isAlive) {
            return thisThread.context;
        }
        return process.hasDefaultDevice ? process.openPrimary() : thisThread.hasSetDevice ? process.primary : nullptr;
    }

    DeviceContext* context() {
        DeviceContext* const context = contextIfAny();
        if (!context) {
            const bool hadOne = thisThread.context || thisThread.hasSetDevice || process.isFinalized;
            fault("no-device", ACL_ERROR_RT_CONTEXT_NULL,
                  hadOne ? "the device was given up at " +
                               placeIn(process.isFinalized ? process.finalizer : process.closer) +
                               "; make this call before that"
                         : "this thread has no device; call aclrtSetDevice first, in each thread");
        }
        return context;
    }

    // What went with the device may still be destroyed, as by a destructor at the program's end.
    template <class T>
    T* find(void* given, bool isToDestroy = false) {
        const auto found = process.handles.find(static_cast<Handle*>(given));
        Handle* const handle = found != process.handles.end() && (*found)->kind == T::kKind ? *found : nullptr;
        if (handle && handle->isAlive) {
            return static_cast<T*>(handle);
        }
        const std::string message = handle
                                        ? formatted("the %s was destroyed at ", T::kKind) + placeIn(handle->destroyer)
                                    : given ? formatted("it is given no %s that the runtime has made", T::kKind)
                                            : formatted("the %s is null", T::kKind);
        const aclError code = given ? ACL_ERROR_RT_INVALID_HANDLE : ACL_ERROR_INVALID_PARAM;
        const bool isHarmless = isToDestroy && (!given || (handle && handle->wentWithContext));
        isHarmless ? warn(code, message) : fault("bad-handle", code, message);
        return nullptr;
    }

    // Null stands for the context's default stream.
    Stream* stream(aclrtStream given) {
        const DeviceContext* const current = context();
        return !current ? nullptr : given ? find<Stream>(given) : current->streams.front();
    }

    void submit(const Stream& stream, Work* work) const {
        work->name = name;
        work->trail = callers();
        streams.submit(stream.slot, work);
    }

    const char* const name;
    aclError error = ACL_SUCCESS;

private:
    // The program itself has no way to turn a trail into a line.
    static std::string plain(std::string message) {
        for (size_t at; (at = message.find(" at {{")) != std::string::npos;) {
            message.replace(at, message.find("}}", at) + 2 - at, " earlier");
        }
        return message;
    }

    const std::string place_;
};

inline void destroy(Stream& stream, const std::string& trail) {
    streams.destroy(stream.slot);
    stream.isAlive = false;
    stream.destroyer = trail;
}

}  // namespace ascbuild::acl
