// The stand-in device, which libruntime.so holds and libascendcl.so calls. Each function returns an ACL error code.
#pragma once

#include <cstddef>
#include <cstdint>

namespace standin {

enum Code {
    kInvalidParameter = 107000,
    kInvalidDevice = 107001,
    kNoContext = 107002,
    kEventNotRecorded = 107006,
    kNotSupported = 207000,
    kOutOfMemory = 207001,
    kVectorCoreException = 507035,
    kSynchronizeTimeout = 507046,
};

struct Chip {
    char name[64];
    uint32_t npuArch, cubeCores, vectorCores, usableCores, ubBytes;
};

struct Placeholder {
    uint32_t slot, data;
};

struct Event {
    bool timed;
    // Negative until the stream has passed it.
    double milliseconds = -1;
};

const Chip& chip();
// Sets what aclGetRecentErrMsg returns, and logs it.
__attribute__((format(printf, 2, 3))) int fail(int code, const char* format, ...);
const char* takeMessage();

// Records the call, and plays the fault that the environment asks of it.
int begin(const char* call);
// As `begin`, for a call that needs this thread to have a device.
int beginOnDevice(const char* call);
void setContext(bool present);

// Handles are checked, so that a truncated or stale one is refused.
void* remember(const char* kind, void* handle);
int check(const char* kind, const void* handle);
int forget(const char* kind, void* handle);

int allocate(void** address, size_t bytes);
int release(void* address);
bool isDeviceMemory(const void* address, size_t bytes);
int syncAddress(void** address);
int overflowAddress(void** address);

int loadBinary(const void* image, size_t bytes, uint32_t magic, void** binary);
int checkKey(void* binary, uint64_t key);
// Nothing runs before `synchronize`, so whoever forgets to call it reads stale memory.
int enqueueKernel(void* binary, uint64_t key, uint32_t blocks, uint32_t localMemory, const void* arguments,
                  size_t bytes, const Placeholder* placeholders, size_t count);
void enqueueEvent(Event* event);
void enqueueWork(void (*work)(void*), void* argument);
int synchronize(int32_t milliseconds);

}  // namespace standin

#define STANDIN_TRY(expression)              \
    if (const int code = (expression); code) \
    return code
