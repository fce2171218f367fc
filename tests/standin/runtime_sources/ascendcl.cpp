// libascendcl.so. With STANDIN_CANN_8 it lacks the calls that CANN 8.1 lacks.
#include <cstdlib>
#include <cstring>

#include "device.h"

using namespace standin;

namespace {

enum { kRepeatedInitialization = 100002, kUninitialized = 100001 };
enum { kHostToDevice = 1, kDeviceToHost = 2 };
constexpr uint32_t kTimeLine = 8;

bool initialized = false;

struct Option {
    int id;
    union {
        uint8_t byte;
        uint32_t words[4];
    };
};

struct Options {
    Option* items;
    size_t count;
};

struct Function {
    void* binary;
    uint64_t key;
};

int setting(const char* name, int usual) { return std::getenv(name) ? std::atoi(std::getenv(name)) : usual; }

int beginInitialized(const char* call) {
    return begin(call) ?: initialized ? 0 : fail(kUninitialized, "%s before aclInit", call);
}

int checkDevice(int32_t device) {
    const bool exists = device >= 0 && device < setting("STANDIN_DEVICES", 1);
    return exists ? 0 : fail(kInvalidDevice, "EE1003: there is no device %d", device);
}

}  // namespace

extern "C" {

int aclInit(const char*) {
    STANDIN_TRY(begin(__func__));
    STANDIN_TRY(initialized ? fail(kRepeatedInitialization, "aclInit was called before") : 0);
    initialized = true;
    return 0;
}

int aclFinalize() { return beginInitialized(__func__); }
const char* aclGetRecentErrMsg() { return takeMessage(); }
const char* aclrtGetSocName() { return beginInitialized(__func__) ? nullptr : chip().name; }

int aclrtGetDeviceCount(uint32_t* count) {
    *count = setting("STANDIN_DEVICES", 1);
    return beginInitialized(__func__);
}

int aclGetDeviceCapability(uint32_t device, int what, int64_t* value) {
    STANDIN_TRY(beginOnDevice(__func__) ?: checkDevice(device));
    *value = what == 0 ? setting("STANDIN_AI_CORES", chip().cubeCores) : chip().vectorCores;
    return what == 0 || what == 1 ? 0 : fail(kInvalidParameter, "unknown capability %d", what);
}

int aclrtSetDevice(int32_t device) {
    STANDIN_TRY(beginInitialized(__func__) ?: checkDevice(device));
    STANDIN_TRY(device == setting("STANDIN_BUSY_DEVICE", -1) ? fail(507033, "EL0002: the device is busy") : 0);
    setContext(true);
    return 0;
}

int aclrtResetDevice(int32_t device) {
    STANDIN_TRY(beginOnDevice(__func__) ?: checkDevice(device));
    setContext(false);
    return 0;
}

int aclrtCreateContext(void** context, int32_t device) {
    STANDIN_TRY(aclrtSetDevice(device));
    *context = remember("context", new char);
    return 0;
}

int aclrtSetCurrentContext(void* context) {
    STANDIN_TRY(beginInitialized(__func__) ?: check("context", context));
    setContext(true);
    return 0;
}

int aclrtDestroyContext(void* context) { return beginInitialized(__func__) ?: forget("context", context); }

int aclrtCreateStream(void** stream) {
    STANDIN_TRY(beginOnDevice(__func__));
    *stream = remember("stream", new char);
    return 0;
}

int aclrtDestroyStreamForce(void* stream) { return beginOnDevice(__func__) ?: forget("stream", stream); }

int aclrtDestroyStream(void* stream) { return beginOnDevice(__func__) ?: forget("stream", stream); }

// Null is the default stream.
int aclrtSynchronizeStream(void* stream) {
    return beginOnDevice(__func__) ?: (stream ? check("stream", stream) : 0) ?: synchronize(-1);
}

int aclrtSynchronizeDevice() { return beginOnDevice(__func__) ?: synchronize(-1); }

int aclrtSynchronizeStreamWithTimeout(void* stream, int32_t milliseconds) {
    STANDIN_TRY(beginOnDevice(__func__) ?: check("stream", stream));
    return milliseconds == 0 || milliseconds < -1 ? fail(kInvalidParameter, "bad timeout") : synchronize(milliseconds);
}

int aclrtMalloc(void** address, size_t bytes, int) { return beginOnDevice(__func__) ?: allocate(address, bytes); }
int aclrtFree(void* address) { return beginOnDevice(__func__) ?: release(address); }

int aclrtMallocHost(void** address, size_t bytes) {
    STANDIN_TRY(beginOnDevice(__func__));
    *address = remember("host allocation", std::malloc(bytes));
    return 0;
}

int aclrtFreeHost(void* address) { return beginOnDevice(__func__) ?: forget("host allocation", address); }

int aclrtMemcpy(void* destination, size_t room, const void* source, size_t bytes, int kind) {
    STANDIN_TRY(beginOnDevice(__func__));
    const bool toDevice = isDeviceMemory(destination, bytes), fromDevice = isDeviceMemory(source, bytes);
    if (bytes == 0 || bytes > room || toDevice == fromDevice || kind != (toDevice ? kHostToDevice : kDeviceToHost)) {
        return fail(kInvalidParameter, "EE1003: the addresses or sizes do not suit a copy of kind %d", kind);
    }
    std::memcpy(destination, source, bytes);
    return 0;
}

int aclrtMemset(void* address, size_t room, int32_t value, size_t bytes) {
    STANDIN_TRY(beginOnDevice(__func__));
    if (bytes == 0 || bytes > room || !isDeviceMemory(address, room)) {
        return fail(kInvalidParameter, "EE1003: cannot set %zu bytes at %p", bytes, address);
    }
    std::memset(address, value, bytes);
    return 0;
}

int aclrtCreateEventWithFlag(void** event, uint32_t flags) {
    STANDIN_TRY(beginOnDevice(__func__));
    *event = remember("event", new Event{(flags & kTimeLine) != 0});
    return 0;
}

int aclrtDestroyEvent(void* event) { return beginOnDevice(__func__) ?: forget("event", event); }

int aclrtRecordEvent(Event* event, void* stream) {
    STANDIN_TRY(beginOnDevice(__func__) ?: check("event", event) ?: check("stream", stream));
    enqueueEvent(event);
    return 0;
}

int aclrtEventElapsedTime(float* milliseconds, Event* start, Event* end) {
    STANDIN_TRY(beginOnDevice(__func__) ?: check("event", start) ?: check("event", end));
    if (!start->timed || !end->timed || start->milliseconds < 0 || end->milliseconds < start->milliseconds) {
        return fail(kEventNotRecorded, "EE1001: the events hold no times");
    }
    *milliseconds = end->milliseconds - start->milliseconds;
    return 0;
}

int aclrtBinaryUnLoad(void* binary) { return beginOnDevice(__func__) ?: forget("binary", binary); }

int aclrtBinaryGetFunctionByEntry(void* binary, uint64_t key, void** function) {
    STANDIN_TRY(beginOnDevice(__func__) ?: checkKey(binary, key));
    *function = remember("function", new Function{binary, key});
    return 0;
}

#ifndef STANDIN_CANN_8
int aclrtGetHardwareSyncAddr(void** address) { return beginOnDevice(__func__) ?: syncAddress(address); }
int aclrtCtxGetFloatOverflowAddr(void** address) { return beginOnDevice(__func__) ?: overflowAddress(address); }

int aclrtBinaryLoadFromData(const void* image, size_t bytes, const Options* options, void** binary) {
    STANDIN_TRY(beginOnDevice(__func__));
    const bool statesMagic = options && options->count == 1 && options->items[0].id == 2;
    return loadBinary(image, bytes, statesMagic ? options->items[0].words[0] : 0, binary);
}

int aclrtLaunchKernelWithHostArgs(Function* function, uint32_t blocks, void* stream, Options* attributes,
                                  void* arguments, size_t bytes, Placeholder* placeholders, size_t count) {
    STANDIN_TRY(beginOnDevice(__func__) ?: check("function", function) ?: check("stream", stream));
    uint32_t localMemory = 0;
    for (size_t i = 0; attributes && i < attributes->count; ++i) {
        const Option& attribute = attributes->items[i];
        if (attribute.id == 2) {
            localMemory = attribute.words[0];
        } else if (attribute.id != 1 || attribute.byte > 2) {
            return fail(kInvalidParameter, "EE1003: bad launch attribute %d", attribute.id);
        }
    }
    if (isDeviceMemory(arguments, 1)) {
        return fail(kInvalidParameter, "EE1003: the arguments must be in host memory");
    }
    return enqueueKernel(function->binary, function->key, blocks, localMemory, arguments, bytes, placeholders, count);
}
#endif
}
