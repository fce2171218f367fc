// Allocating, registering and freeing memory.
#include "../call.h"
#include "../races.h"

namespace ascbuild::acl {
namespace {

aclError allocate(Call& call, void** pointer, size_t bytes, Home home, size_t spare = 0) {
    if (!call.has(pointer, "the pointer to set") || !call.context()) {
        return call.error;
    }
    if (bytes == 0) {
        return call.warn(ACL_ERROR_INVALID_PARAM, "the size is 0, so the pointer is left as it was");
    }
    const Allocation* const allocation = memory.allocate(home, bytes, spare);
    if (!allocation) {
        return call.warn(ACL_ERROR_RT_MEMORY_ALLOCATION, formatted("this machine has no room for %zu bytes", bytes));
    }
    *pointer = allocation->start;
    return ACL_SUCCESS;
}

// The largest pages get no more than whole blocks.
size_t spareFor(aclrtMemMallocPolicy policy) {
    const int pages = policy & 0xFF;
    return pages == ACL_MEM_MALLOC_HUGE1G_ONLY || pages == ACL_MEM_MALLOC_HUGE1G_ONLY_P2P
               ? 0
               : settings.figure("spare_bytes");
}

const char* freerOf(Home home) {
    return home == Home::Device ? "aclrtFree" : home == Home::Pinned ? "aclrtFreeHost" : "aclrtHostUnregister";
}

void retire(const Call& call, Allocation& allocation) {
    races::noteHost(call.name, allocation, Deed::Free, {{0, allocation.capacity()}});
    memory.retire(allocation, streams.tick(), callers());
}

aclError release(Call& call, void* pointer, Home home) {
    if (!pointer) {
        return call.warn(ACL_ERROR_INVALID_PARAM, "the pointer is null");
    }
    Allocation* const allocation = memory.find(pointer);
    const auto blame = [&](const std::string& why) { return call.fault("bad-free", ACL_ERROR_RT_PARAM_INVALID, why); };
    if (!allocation) {
        return blame(formatted("the pointer is not from %s", home == Home::Device ? "aclrtMalloc" : "aclrtMallocHost"));
    }
    if (allocation->wasReset) {
        return call.warn(ACL_ERROR_RT_PARAM_INVALID,
                         "the memory went with the device at " + placeIn(allocation->freer));
    }
    if (allocation->freedAt) {
        return blame("it is given " + allocation->wordsOnFreeing());
    }
    if (allocation->home != home && (!settings.sharesMemory || allocation->home == Home::Registered)) {
        return blame("it is given " + allocation->words() + "; call " + freerOf(allocation->home));
    }
    if (pointer != allocation->start) {
        return blame(formatted("the pointer is at byte %td of %s, and must be its start",
                               static_cast<uint8_t*>(pointer) - allocation->start, allocation->words().c_str()));
    }
    retire(call, *allocation);
    return ACL_SUCCESS;
}

aclError registerMemory(Call& call, void* pointer, size_t bytes, uint32_t flags) {
    if (flags & (ACL_HOST_REG_IOMEMORY | ACL_HOST_REG_READONLY)) {
        call.refuse("for I/O or read-only memory");
    }
    if (!call.has(pointer, "ptr") || !call.context()) {
        return call.error;
    }
    const auto* const start = static_cast<uint8_t*>(pointer);
    if (bytes == 0 || reinterpret_cast<uintptr_t>(pointer) % 4096 != 0) {
        return call.fault("bad-argument", ACL_ERROR_RT_PARAM_INVALID,
                          "the memory must start at a multiple of 4096, and have a size");
    }
    Allocation* allocation = memory.find(pointer);
    if (!allocation && !memory.hasAnyBetween(start, start + bytes)) {
        allocation = memory.adopt(pointer, bytes);
    } else if (!allocation || allocation->home == Home::Registered || allocation->isMapped) {
        return call.warn(ACL_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "the memory is registered already");
    } else if (allocation->home == Home::Device || allocation->freedAt || start < allocation->start ||
               start + bytes > allocation->endPage()) {
        return call.fault("bad-argument", ACL_ERROR_RT_PARAM_INVALID,
                          "the range is not all host memory that is in use");
    }
    allocation->isMapped = flags & ACL_HOST_REG_MAPPED;
    return ACL_SUCCESS;
}

}  // namespace
}  // namespace ascbuild::acl

using namespace ascbuild::acl;

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
    Call call;
    return allocate(call, devPtr, size, Home::Device, spareFor(policy));
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy) {
    Call call;
    return allocate(call, devPtr, size, Home::Device);
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
    Call call;
    return allocate(call, devPtr, size, Home::Device, spareFor(policy));
}

// The configuration names the device, and a module for the statistics.
aclError aclrtMallocWithCfg(void** devPtr, size_t size, aclrtMemMallocPolicy policy, aclrtMallocConfig* cfg) {
    Call call;
    for (size_t i = 0; cfg && i < cfg->numAttrs; ++i) {
        if (cfg->attrs[i].attr == ACL_RT_MEM_ATTR_DEVICE_ID && !call.isDevice(cfg->attrs[i].value.deviceId)) {
            return call.error;
        }
    }
    return allocate(call, devPtr, size, Home::Device, spareFor(policy));
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    Call call;
    return allocate(call, hostPtr, size, Home::Pinned);
}

aclError aclrtMallocHostWithCfg(void** ptr, uint64_t size, aclrtMallocConfig* cfg) {
    Call call;
    if (allocate(call, ptr, size, Home::Pinned) == ACL_SUCCESS) {
        for (size_t i = 0; cfg && i < cfg->numAttrs; ++i) {
            memory.find(*ptr)->isMapped |= cfg->attrs[i].attr == ACL_RT_MEM_ATTR_VA_FLAG && cfg->attrs[i].value.vaFlag;
        }
    }
    return call.error;
}

aclError aclrtFree(void* devPtr) {
    Call call;
    return release(call, devPtr, Home::Device);
}

aclError aclrtFreeWithDevSync(void* devPtr) {
    Call call;
    streams.waitForAll();
    return release(call, devPtr, Home::Device);
}

aclError aclrtFreeHost(void* hostPtr) {
    Call call;
    return release(call, hostPtr, Home::Pinned);
}

aclError aclrtFreeHostWithDevSync(void* hostPtr) {
    Call call;
    streams.waitForAll();
    return release(call, hostPtr, Home::Pinned);
}

aclError aclrtHostRegister(void* ptr, uint64_t size, aclrtHostRegisterType type, void** devPtr) {
    Call call;
    if (call.has(devPtr, "devPtr") && registerMemory(call, ptr, size, type | ACL_HOST_REG_MAPPED) == ACL_SUCCESS) {
        *devPtr = ptr;
    }
    return call.error;
}

aclError aclrtHostRegisterV2(void* ptr, uint64_t size, uint32_t flag) {
    Call call;
    return registerMemory(call, ptr, size, flag);
}

aclError aclrtHostGetDevicePointer(void* pHost, void** pDevice, uint32_t) {
    Call call;
    const Allocation* const allocation = memory.find(pHost);
    if (!allocation || !allocation->isMapped || allocation->freedAt) {
        return call.warn(ACL_ERROR_HOST_MEMORY_NOT_REGISTERED, "the memory is not registered with ACL_HOST_REG_MAPPED");
    }
    if (call.has(pDevice, "pDevice")) {
        *pDevice = pHost;
    }
    return call.error;
}

aclError aclrtHostUnregister(void* ptr) {
    Call call;
    Allocation* const allocation = memory.find(ptr);
    if (!allocation || (allocation->home != Home::Registered && !allocation->isMapped)) {
        return call.warn(ACL_ERROR_HOST_MEMORY_NOT_REGISTERED, "the memory is not registered");
    }
    // The program may free it at once, so what is pending must run now.
    if (allocation->home == Home::Registered) {
        races::noteHost(call.name, *allocation, Deed::Free, {{0, allocation->capacity()}});
        streams.waitForAll();
        memory.retire(*allocation, streams.tick(), callers());
    }
    allocation->isMapped = false;
    return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free, size_t* total) {
    Call call;
    if (call.has(free, "free") && call.has(total, "total") && call.context()) {
        *free = memory.available();
        *total = Memory::total();
    }
    return call.error;
}

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
    Call call;
    if (call.has(ptr, "ptr") && call.has(attributes, "attributes")) {
        const Allocation* const allocation = memory.find(ptr);
        const bool isInside =
            allocation && !allocation->freedAt &&
            static_cast<size_t>(static_cast<const uint8_t*>(ptr) - allocation->start) < allocation->capacity();
        const aclrtMemLocationType type = !isInside                          ? ACL_MEM_LOCATION_TYPE_UNREGISTERED
                                          : allocation->home == Home::Device ? ACL_MEM_LOCATION_TYPE_DEVICE
                                                                             : ACL_MEM_LOCATION_TYPE_HOST;
        *attributes = {{0, type}, static_cast<uint32_t>(ascbuild::sim::kPageBytes), {}};
    }
    return call.error;
}
