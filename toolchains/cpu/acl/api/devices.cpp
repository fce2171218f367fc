// Initialisation, errors, the device and its contexts.
#include "../call.h"

namespace ascbuild::acl {
namespace {

// It waits for its streams' work.
void destroy(DeviceContext& context) {
    process.closer = callers();
    for (Stream* stream : context.streams) {
        if (stream->isAlive) {
            destroy(*stream, process.closer);
            stream->wentWithContext = true;
        }
    }
    context.isAlive = false;
    context.destroyer = process.closer;
    process.contexts.erase(std::find(process.contexts.begin(), process.contexts.end(), &context));
}

void warnOfLeaks(bool isOfHostToo) {
    std::map<std::string, std::pair<size_t, const Allocation*>> leaks;
    for (const Allocation* allocation : memory.live()) {
        if (allocation->home == Home::Device || (isOfHostToo && allocation->home == Home::Pinned)) {
            leaks[allocation->origin] = {leaks[allocation->origin].first + allocation->bytes, allocation};
        }
    }
    for (const auto& [origin, leak] : leaks) {
        const char* const remedy = leak.second->home == Home::Device ? "aclrtFree" : "aclrtFreeHost";
        findings.warn("left-behind", formatted("%zu bytes from here are never freed; call %s", leak.first, remedy),
                      origin);
    }
}

aclError reset(Call& call, int32_t deviceId, bool isForced) {
    if (!call.isDevice(deviceId)) {
        return call.error;
    }
    process.primaryUses = isForced || process.primaryUses == 0 ? 0 : process.primaryUses - 1;
    if (process.primaryUses != 0) {
        return ACL_SUCCESS;
    }
    if (DeviceContext* const primary = std::exchange(process.primary, nullptr)) {
        destroy(*primary);
    }
    if (process.contexts.empty()) {
        warnOfLeaks(false);
        const std::string trail = callers();
        for (Allocation* allocation : memory.live()) {
            if (allocation->home == Home::Device) {
                allocation->wasReset = true;
                memory.retire(*allocation, streams.tick(), trail);
            }
        }
    }
    return ACL_SUCCESS;
}

aclError finalize(Call& call) {
    if (std::exchange(process.isFinalized, true)) {
        return call.warn(ACL_ERROR_REPEAT_FINALIZE, "it has been called already");
    }
    process.initialisations = 0;
    process.hasDefaultDevice = false;
    process.finalizer = callers();
    return ACL_SUCCESS;
}

aclError describeDevice(Call& call, uint32_t deviceId, const char* figure, int64_t* value) {
    if (call.isDevice(static_cast<int32_t>(deviceId)) && call.has(value, "value")) {
        *value = settings.figure(figure);
    }
    return call.error;
}

// Null for what only a real device has.
const char* figureFor(aclrtDevAttr attribute) {
    switch (attribute) {
        case ACL_DEV_ATTR_AICORE_CORE_NUM:
        case ACL_DEV_ATTR_CUBE_CORE_NUM:
            return "cube_cores";
        case ACL_DEV_ATTR_VECTOR_CORE_NUM:
            return "vector_cores";
        case ACL_DEV_ATTR_WARP_SIZE:
            return "warp_threads";
        case ACL_DEV_ATTR_MAX_THREAD_PER_VECTOR_CORE:
        case ACL_DEV_ATTR_MAX_THREADS_PER_BLOCK:
        case ACL_DEV_ATTR_MAX_BLOCK_DIM_X:
        case ACL_DEV_ATTR_MAX_BLOCK_DIM_Y:
        case ACL_DEV_ATTR_MAX_BLOCK_DIM_Z:
            return "threads";
        case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE:
            return "thread_ub_bytes";
        case ACL_DEV_ATTR_MAX_GRID_DIM_X:
        case ACL_DEV_ATTR_MAX_GRID_DIM_Y:
        case ACL_DEV_ATTR_MAX_GRID_DIM_Z:
        case ACL_DEV_ATTR_MAX_BLOCK_PER_GRID:
            return "grid_blocks";
        case ACL_DEV_ATTR_L2_CACHE_SIZE:
            return "l2_bytes";
        case ACL_DEV_ATTR_NPU_ARCH:
            return "npu_arch";
        default:
            return nullptr;
    }
}

}  // namespace
}  // namespace ascbuild::acl

using namespace ascbuild::acl;

aclError aclInit(const char* configPath) {
    Call call;
    if (process.initialisations != 0) {
        ++process.initialisations;
        return call.fail(ACL_ERROR_REPEAT_INITIALIZE, "it has been called already");
    }
    if (configPath && *configPath) {
        if (access(configPath, R_OK) != 0) {
            return call.warn(ACL_ERROR_INVALID_FILE, formatted("cannot read '%s': %m", configPath));
        }
        const std::string configuration = readText(configPath);
        process.hasDefaultDevice = configuration.find("\"default_device\"") != std::string::npos;
        if (configuration.find("\"dump\"") != std::string::npos ||
            configuration.find("\"profiler\"") != std::string::npos) {
            findings.warn(
                "discouraged",
                formatted("the simulator makes none of the dumps or profiles that '%s' asks for", configPath));
        }
    }
    process.initialisations = 1;
    process.isFinalized = false;
    return ACL_SUCCESS;
}

aclError aclFinalize() {
    Call call;
    return finalize(call);
}

aclError aclFinalizeReference(uint64_t* refCount) {
    Call call;
    const aclError error = process.initialisations > 1 ? (--process.initialisations, ACL_SUCCESS) : finalize(call);
    if (refCount) {
        *refCount = process.initialisations;
    }
    return error;
}

const char* aclGetRecentErrMsg() { return std::exchange(thisThread.hasMessage, false) ? thisThread.message : nullptr; }
aclError aclrtGetLastError(aclrtLastErrLevel) { return std::exchange(thisThread.lastError, ACL_SUCCESS); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return thisThread.lastError; }

aclError aclrtSetDevice(int32_t deviceId) {
    Call call;
    if (call.isDevice(deviceId)) {
        ++process.primaryUses;
        process.isFinalized = false;
        thisThread.context = process.openPrimary();
        thisThread.hasSetDevice = true;
    }
    return call.error;
}

aclError aclrtResetDevice(int32_t deviceId) {
    Call call;
    return reset(call, deviceId, false);
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
    Call call;
    return reset(call, deviceId, true);
}

aclError aclrtGetDevice(int32_t* deviceId) {
    Call call;
    if (!Call::contextIfAny()) {
        return call.fail(ACL_ERROR_RT_CONTEXT_NULL, "this thread has no device");
    }
    if (call.has(deviceId, "deviceId")) {
        *deviceId = process.deviceId.value_or(0);
    }
    return call.error;
}

aclError aclrtGetDeviceCount(uint32_t* count) {
    Call call;
    if (call.has(count, "count")) {
        *count = 1;
    }
    return call.error;
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
    Call call;
    if (const char* const figure = figureFor(attr)) {
        return describeDevice(call, deviceId, figure, value);
    }
    if (attr != ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE) {
        call.refuse(formatted("for attribute %d", attr));
    }
    if (call.isDevice(static_cast<int32_t>(deviceId)) && call.has(value, "value")) {
        *value = Memory::total();
    }
    return call.error;
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
    static constexpr const char* kFigures[] = {"cube_cores", "vector_cores", "l2_bytes"};
    Call call;
    if (static_cast<size_t>(deviceInfo) >= std::size(kFigures)) {
        return call.fault("bad-argument", ACL_ERROR_INVALID_PARAM, formatted("%d is no aclDeviceInfo", deviceInfo));
    }
    return describeDevice(call, deviceId, kFigures[deviceInfo], value);
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
    Call call;
    if (call.has(runMode, "runMode")) {
        *runMode = settings.sharesMemory ? ACL_DEVICE : ACL_HOST;
    }
    return call.error;
}

const char* aclrtGetSocName() { return settings.request["chip"].text("name"); }

aclError aclrtGetHardwareSyncAddr(void** addr) {
    // Kernels only hand it on to the hardware, so it leads to no memory.
    constexpr uintptr_t kSyncAddress = 0x1000;
    Call call;
    if (settings.figure("npu_arch") != 2201) {
        return call.fail(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "only ascend910b and ascend910_93 have this address");
    }
    if (call.has(addr, "addr") && call.context()) {
        *addr = reinterpret_cast<void*>(kSyncAddress);
    }
    return call.error;
}

// The simulator is far slower than a device, so a device's time limit means nothing here.
aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtSynchronizeDevice() {
    Call call;
    if (call.context()) {
        streams.waitForAll();
    }
    return call.error;
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
    Call call;
    if (call.has(context, "context") && call.isDevice(deviceId)) {
        process.isFinalized = false;
        *context = thisThread.context = process.makeContext();
    }
    return call.error;
}

aclError aclrtDestroyContext(aclrtContext context) {
    Call call;
    DeviceContext* const found = call.find<DeviceContext>(context, true);
    if (found && found == process.primary) {
        return call.fault("bad-handle", ACL_ERROR_RT_PARAM_INVALID, "only aclrtResetDevice ends the default context");
    }
    if (found) {
        destroy(*found);
    }
    return call.error;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    Call call;
    if (DeviceContext* const found = call.find<DeviceContext>(context)) {
        thisThread.context = found;
    }
    return call.error;
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
    Call call;
    if (call.has(context, "context") && !(*context = Call::contextIfAny())) {
        return call.fail(ACL_ERROR_RT_CONTEXT_NULL, "this thread has no context");
    }
    return call.error;
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) {
    Call call;
    if (call.has(stream, "stream")) {
        *stream = call.stream(nullptr);
    }
    return call.error;
}
