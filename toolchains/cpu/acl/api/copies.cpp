// Copies and fills.
#include "../call.h"
#include "../transfers.h"

namespace ascbuild::acl {
namespace {

// When a transfer is to take place.
struct When {
    bool isLater = false;
    aclrtStream stream = nullptr;
};

// False if its rows do not all lie in memory that is in use.
bool locate(Call& call, Side& side, bool isWritten, size_t width, size_t height) {
    const char* const role = isWritten ? "the destination" : "the source";
    if (!call.has(side.address, role)) {
        return false;
    }
    const Allocation* const owner = side.owner = memory.find(side.address);
    if (!owner) {
        return true;
    }
    if (owner->freedAt) {
        call.fault("use-after-free", ACL_ERROR_RT_PARAM_INVALID, role + (" is " + owner->wordsOnFreeing()));
        return false;
    }
    const size_t offset = side.offsetOf(0);
    size_t bytes;
    const bool isHuge =
        __builtin_mul_overflow(height - 1, side.pitch, &bytes) || __builtin_add_overflow(bytes, width, &bytes);
    const size_t room = owner->capacity() - (isWritten ? owner->spare : 0);
    if (!isHuge && offset <= room && bytes <= room - offset) {
        return true;
    }
    if (owner->home == Home::Registered) {
        // The program may have registered only part of what it owns.
        side.owner = nullptr;
        return true;
    }
    call.fault(side.isOnDevice() ? "global-out-of-bounds" : "host-out-of-bounds", ACL_ERROR_RT_PARAM_INVALID,
               formatted("%s takes %zu bytes from byte %td of %s, which has %zu bytes", role, bytes, offset,
                         owner->words().c_str(), owner->bytes));
    return false;
}

// A device goes by the pointers, and so does the copy here. But the two may well be the wrong way round.
void checkDirection(const Call& call, const Side& to, const Side& from, aclrtMemcpyKind kind) {
    static constexpr const char* kNames[] = {"HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE"};
    const int said = kind == ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE ? ACL_MEMCPY_HOST_TO_DEVICE
                     : kind > ACL_MEMCPY_DEFAULT              ? ACL_MEMCPY_DEVICE_TO_DEVICE
                                                              : kind;
    const int actual = 2 * from.isOnDevice() + to.isOnDevice();
    if (kind != ACL_MEMCPY_DEFAULT && said != actual && !settings.sharesMemory) {
        const auto words = [](const Side& side) { return side.owner ? side.owner->words() : "host memory"; };
        findings.fault("wrong-direction",
                       formatted("%s is told ACL_MEMCPY_%s, but copies to %s from %s; the destination comes first, and "
                                 "these two need ACL_MEMCPY_%s",
                                 call.name, kNames[said], words(to).c_str(), words(from).c_str(), kNames[actual]));
    }
}

aclError perform(Call& call, std::unique_ptr<Transfer> transfer, When when) {
    const Stream* const stream = call.stream(when.stream);
    if (!stream) {
        return call.error;
    }
    // No engine can get at host memory that is not pinned, so the call waits for the stream and then does the work.
    const bool isPinned = transfer->to.owner && (transfer->from.owner || !transfer->from.address);
    if (!when.isLater) {
        transfer->name = call.name;
        transfer->run();
    } else if (isPinned) {
        transfer->holdHostMemory();
        call.submit(*stream, transfer.release());
    } else {
        call.submit(*stream, transfer.release());
        streams.wait(streams.clockOf(stream->slot));
    }
    return ACL_SUCCESS;
}

aclError copy(Call& call, Side to, Side from, size_t width, size_t height, aclrtMemcpyKind kind, When when) {
    if (width == 0 || height == 0 || !call.context() || !locate(call, to, true, width, height) ||
        !locate(call, from, false, width, height)) {
        return call.error;
    }
    if (static_cast<unsigned>(kind) > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE) {
        return call.fault("bad-argument", ACL_ERROR_INVALID_PARAM, formatted("%d is no aclrtMemcpyKind", kind));
    }
    checkDirection(call, to, from, kind);
    if (when.isLater && !to.isOnDevice() && !from.isOnDevice() && !settings.sharesMemory) {
        return call.fault("bad-argument", ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                          "a stream cannot copy within the host; use aclrtMemcpy");
    }
    return perform(call, std::make_unique<Transfer>(to, from, width, height), when);
}

Side sideAt(const void* address, size_t pitch = 0) {
    return {static_cast<uint8_t*>(const_cast<void*>(address)), pitch};
}

bool fits(Call& call, size_t count, size_t width, size_t room) {
    if (count > room / width) {
        call.fault("bad-argument", ACL_ERROR_RT_PARAM_INVALID,
                   formatted("it is to write %zu bytes, and is told that there is room for %zu", count * width, room));
    }
    return call.error == ACL_SUCCESS;
}

aclError copyRows(Call& call, Side to, Side from, size_t width, size_t height, aclrtMemcpyKind kind, When when) {
    if (width > to.pitch || width > from.pitch) {
        return call.fault(
            "bad-argument", ACL_ERROR_INVALID_PARAM,
            formatted("the width is %zu, and must not exceed the pitches, %zu and %zu", width, to.pitch, from.pitch));
    }
    return copy(call, to, from, width, height, kind, when);
}

// Of `count` elements, each `width` bytes long.
aclError fill(Call& call, void* address, size_t room, uint32_t pattern, size_t count, size_t width, When when) {
    Side to = sideAt(address);
    if (count == 0 || !call.context() || !fits(call, count, width, room) || !locate(call, to, true, count * width, 1)) {
        return call.error;
    }
    if (!to.owner) {
        findings.warn("discouraged", formatted("%s is undefined on host memory that is not from aclrtMallocHost; use "
                                               "memset",
                                               call.name));
    }
    return perform(call, std::make_unique<Transfer>(to, Side{}, count * width, 1, pattern), when);
}

uint32_t repeated(int32_t byte) { return static_cast<uint8_t>(byte) * 0x01010101u; }

}  // namespace
}  // namespace ascbuild::acl

using namespace ascbuild::acl;

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    Call call;
    return fits(call, count, 1, destMax) ? copy(call, sideAt(dst), sideAt(src), count, 1, kind, {}) : call.error;
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    Call call;
    return fits(call, count, 1, destMax) ? copy(call, sideAt(dst), sideAt(src), count, 1, kind, {true, stream})
                                         : call.error;
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    Call call;
    return copyRows(call, sideAt(dst, dpitch), sideAt(src, spitch), width, height, kind, {});
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    Call call;
    return copyRows(call, sideAt(dst, dpitch), sideAt(src, spitch), width, height, kind, {true, stream});
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    Call call;
    return fill(call, devPtr, maxCount, repeated(value), count, 1, {});
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    Call call;
    return fill(call, devPtr, maxCount, repeated(value), count, 1, {true, stream});
}

aclError aclrtMemsetD32(void* ptr, size_t memSize, uint32_t value, size_t count) {
    Call call;
    return fill(call, ptr, memSize, value, count, sizeof value, {});
}

aclError aclrtMemsetD32Async(void* ptr, size_t memSize, uint32_t value, size_t count, aclrtStream stream) {
    Call call;
    return fill(call, ptr, memSize, value, count, sizeof value, {true, stream});
}
