// The allocations of one launch: those of its arguments, and any that it gets to by a pointer in a struct or a table.
#pragma once

#include "memory.h"

namespace ascbuild::acl {

// One allocation as a launch's messages know it.
struct Buffer {
    Allocation* allocation;
    std::string name;
    // If it is an operator's workspace: how much at its start belongs to the system.
    size_t systemBytes = 0;
};

// A kernel would fault on a device at any other, so the program then ends. `subject` starts the message.
inline Allocation& allocationForKernel(const void* address, const std::string& subject, const std::string& trail) {
    Allocation* const allocation = memory.find(address);
    if (allocation && allocation->freedAt) {
        findings.stop("use-after-free", subject + allocation->wordsOnFreeing(), trail);
    }
    if (!allocation || !allocation->isForKernels()) {
        findings.stop("wrong-memory",
                      subject + (allocation ? allocation->words() : "not device memory") +
                          "; give a kernel only null or memory from aclrtMalloc, and copy the data there",
                      trail);
    }
    return *allocation;
}

class Reach final : public sim::Observer {
public:
    // `buffers` grows, in step with the launch's regions.
    Reach(sim::Launch& launch, std::vector<Buffer>& buffers, Ticket ticket)
        : launch_(launch), buffers_(buffers), ticket_(ticket) {
        launch.task.regions.reserve(buffers.size() + memory.count());
        for (const Buffer& buffer : buffers) {
            launch.addRegion(regionOf(buffer));
        }
    }

    bool onStrangeAccess(const sim::Access& access) override { return follow(access.address, access.site); }
    bool onPageFault(const sim::Core&, const uint8_t* address) override { return follow(address, sim::kNowhere); }

private:
    bool follow(const uint8_t* address, Site site) {
        Allocation* const allocation = memory.find(address);
        const auto isIt = [=](const Buffer& buffer) { return buffer.allocation == allocation; };
        if (!allocation || std::any_of(buffers_.begin(), buffers_.end(), isIt)) {
            return false;
        }
        if (allocation->freedAt && allocation->freedAt < ticket_) {
            sim::Launch::stop("use-after-free", {}, site, "this uses %s", launch_.keep(allocation->wordsOnFreeing()));
        }
        if (!allocation->isForKernels()) {
            sim::Launch::stop("wrong-memory", {}, site, "this uses %s; copy the data to memory from aclrtMalloc",
                              launch_.keep(allocation->words()));
        }
        buffers_.push_back(
            {allocation, allocation->name ? allocation->name : formatted("buffer %zu", buffers_.size() + 1)});
        launch_.addRegion(regionOf(buffers_.back()));
        return true;
    }

    sim::Region regionOf(const Buffer& buffer) {
        Allocation& allocation = *buffer.allocation;
        allocation.lift();
        allocation.noticeHostWrites();
        sim::Region region{launch_.keep(buffer.name), allocation.start, allocation.bytes};
        region.role = buffer.systemBytes ? sim::Role::Workspace : region.role;
        region.reserved = buffer.systemBytes;
        region.spare = allocation.spare;
        region.known = allocation.known;
        region.isWhole = allocation.isWhole();
        region.isMapped = allocation.home != Home::Device;
        return region;
    }

    sim::Launch& launch_;
    std::vector<Buffer>& buffers_;
    const Ticket ticket_;
};

}  // namespace ascbuild::acl
