// What a `<<<>>>` launch comes to.
#include "../call.h"
#include "../kernels.h"

namespace ascbuild::acl {
namespace {

Buffer bufferOf(const program::PointerArgument& pointer, const std::string& kernel, const std::string& trail) {
    const std::string name = formatted("argument %u", pointer.position + 1);
    Allocation* const allocation = &allocationForKernel(pointer.address, name + " of " + kernel + " is ", trail);
    if (allocation->name) {
        return {allocation, allocation->name};
    }
    // Offsets in messages count from the allocation's start.
    return {allocation, pointer.address == allocation->start ? name : "the allocation of " + name};
}

}  // namespace
}  // namespace ascbuild::acl

using namespace ascbuild::acl;

void ascbuild_name_allocation(const void* address, const char* name) {
    const Call call;
    if (Allocation* const allocation = memory.find(address)) {
        allocation->name = name;
    }
}

void ascbuild_submit(const ascbuild::program::Submission* submission) {
    const std::string kernel = formatted("kernel '%s'", submission->name), launch = "the launch of " + kernel;
    Call call(launch.c_str(), ascbuild::sim::trailOf(submission->site));
    const Stream* const stream = call.stream(submission->stream);
    if (const uint32_t most = settings.figure("blocks");
        stream && (submission->blocks == 0 || submission->blocks > most)) {
        call.fault("bad-argument", ACL_ERROR_RT_PARAM_INVALID,
                   formatted("it has %u blocks, and needs from 1 to %u", submission->blocks, most));
    }
    if (call.error != ACL_SUCCESS) {
        return submission->release(submission->closure);
    }
    const std::string trail = call.trail();
    std::vector<Buffer> buffers;
    bool takesIndices = false;
    for (const auto* pointer = submission->pointers; pointer != submission->pointers + submission->pointerCount;
         ++pointer) {
        if (pointer->address) {
            const Buffer buffer = bufferOf(*pointer, kernel, trail);
            const auto isSame = [&](const Buffer& other) { return other.allocation == buffer.allocation; };
            if (std::none_of(buffers.begin(), buffers.end(), isSame)) {
                buffers.push_back(buffer);
            }
            takesIndices |= pointer->mayHoldIndices;
        }
    }
    auto* const work = new KernelWork(*submission, std::move(buffers), takesIndices);
    work->name = kernel;
    work->trail = trail;
    streams.submit(stream->slot, work);
}
