// aclnn as part of the ACL runtime. The supervisor builds and tiles an operator, and its launch is work on a stream.
#include "../acl/call.h"
#include "../acl/kernels.h"
#include "../acl/transfers.h"
#include "api/arguments.cpp"
#include "api/executors.cpp"
#include "api/operators.cpp"

namespace ascbuild::acl {
namespace {

// A strided view to its dense copy, or back.
class ViewCopy final : public Work {
public:
    ViewCopy(const aclnn::View& view, uint8_t* dense, bool isToView)
        : view_(view),
          strided_{view.start(), 0, memory.find(view.start())},
          dense_{dense, 0, memory.find(dense)},
          isToView_(isToView) {}

    void run() override {
        view_.forSlabs([this](const aclnn::Slab& slab) {
            const Side strided{strided_.address + slab.viewOffset, slab.pitch, strided_.owner};
            const Side dense{dense_.address + slab.denseOffset, slab.width, dense_.owner};
            Transfer part(isToView_ ? strided : dense, isToView_ ? dense : strided, slab.width, slab.height);
            part.takePlaceOf(*this);
            part.run();
        });
    }

private:
    const aclnn::View view_;
    const Side strided_, dense_;
    const bool isToView_;
};

// It loads its kernel only when it runs, since a process has room for few such libraries at once.
class OperatorWork final : public Work {
public:
    explicit OperatorWork(const aclnn::Tiling& tiling) : request(tiling.request), library_(tiling.library) {
        entry.tilingKey = tiling.key;
        entry.request = &request;
        submission_.blocks = tiling.blocks;
    }

    void run() override {
        void* const library = load();
        const auto symbol = [=](const char* name) { return dlsym(library, name); };
        const sim::checker::Options options = launcher::readOptions(request.words());
        submission_.kernel = submission_.cubeKernel = reinterpret_cast<KernelFunction>(symbol("ascbuild_kernel"));
        if (void* const cubeKernel = symbol("ascbuild_cube_kernel")) {
            submission_.cubeKernel = reinterpret_cast<KernelFunction>(cubeKernel);
        }
        if (void* const mixOf = symbol("ascbuild_mix")) {
            submission_.mix = reinterpret_cast<MixFunction>(mixOf)();
        }
        submission_.isWatched = symbol("ascbuild_is_watched");
        submission_.autoSync = options.autoSync;
        submission_.cleansAtEnd = options.cleansAtEnd;
        submission_.release = [](void*) {};
        KernelWork kernel(submission_, std::move(buffers), takesIndices, &entry);
        kernel.takePlaceOf(*this);
        kernel.run();
    }

    Request request;
    OperatorEntry entry;
    std::vector<Buffer> buffers;
    bool takesIndices = false;

private:
    void* load() const {
        static auto& path = *new std::string;
        static void* loaded = nullptr;
        if (std::exchange(path, library_) != library_) {
            loaded&& dlclose(loaded);
            loaded = dlopen(library_.c_str(), RTLD_NOW);
        }
        if (!loaded) {
            findings.stop("environment", formatted("cannot load the kernel: %s", dlerror()), trail);
        }
        return loaded;
    }

    const std::string library_;
    program::Submission submission_{"", sim::kNowhere};
};

// Device memory for what travels with a launch. It is freed with this, and so lasts for the work submitted till then.
class Baggage {
public:
    ~Baggage() {
        for (Allocation* allocation : all_) {
            memory.retire(*allocation, streams.tick(), allocation->origin);
        }
    }

    Side add(const char* name, const std::string& content) {
        Allocation* const allocation = memory.allocate(Home::Device, larger<size_t>(content.size(), 1), 0);
        if (!allocation) {
            findings.stop("environment", formatted("cannot allocate %zu bytes for '%s'", content.size(), name));
        }
        all_.emplace_back(allocation)->name = name;
        const Side side{allocation->start, 0, allocation};
        if (!content.empty()) {
            Transfer(side, {reinterpret_cast<uint8_t*>(const_cast<char*>(content.data()))}, content.size(), 1).run();
        }
        return side;
    }

private:
    std::vector<Allocation*> all_;
};

// Gives a launch its arguments and the buffers that they lie in.
class ArgumentRow {
public:
    ArgumentRow(OperatorWork& work, const aclnn::Executor& executor, uint8_t* workspace)
        : work_(work), executor_(executor), workspace_(workspace) {}

    void addPort(size_t index) {
        const aclnn::Port& port = executor_.op.ports[index];
        const std::vector<aclnn::Operand>& members = executor_.membersOf(index);
        std::vector<uint64_t> addresses;
        for (const aclnn::Operand& member : members) {
            const uint8_t* const address = member.values     ? carry(port.name, *member.values)
                                           : member.copiedTo ? addressOf(member, workspace_)
                                                             : enter(member.name, member.start());
            addresses.push_back(reinterpret_cast<uint64_t>(address));
            work_.takesIndices |= port.isInput && mayHoldIndices(member.type);
            const bool isOwed = !port.isInput && !port.isOptional && port.updated < 0 && !port.has("is_computed") &&
                                member.isContiguous() && !executor_.initialValue(port, member);
            const size_t bytes = member.copiedTo ? member.bytes() : member.reach();
            work_.entry.tensors.push_back({member.name, address, bytes, executor_.isWritten(index), isOwed});
        }
        add(port.isList       ? carry("tensor list", listDescriptor(members, addresses))
            : members.empty() ? nullptr
                              : reinterpret_cast<uint8_t*>(addresses.front()));
    }

    // As in the launcher, a kernel has an address for its workspace even if tiling has asked for none.
    void addWorkspace() {
        const size_t reserved = work_.request["launch"].number("system_workspace_bytes");
        const size_t before = work_.buffers.size();
        uint8_t* const start = executor_.workspaceBytes ? enter("workspace", workspace_) : carry("workspace", "");
        if (Buffer& last = work_.buffers.back(); work_.buffers.size() > before && last.allocation->start == start) {
            last.systemBytes = reserved;
        }
        work_.entry.tensors.push_back({"workspace", start, executor_.workspaceBytes, true, false});
        work_.entry.systemWorkspace = start;
        add(work_.entry.userWorkspace = start + reserved);
    }

    void add(uint8_t* address) { work_.entry.arguments.push_back(address); }

    uint8_t* carry(const char* name, const std::string& content) {
        return enter(name, baggage_.add(name, content).address);
    }

private:
    static bool mayHoldIndices(int type) {
        return std::strstr(aclnn::typeOf(type).name, "INT") && aclnn::typeOf(type).bits > 8;
    }

    // Only a tensor without elements may have an address that leads nowhere.
    uint8_t* enter(const std::string& name, uint8_t* address) {
        Allocation* const allocation = memory.find(address);
        const auto isIt = [=](const Buffer& buffer) { return buffer.allocation == allocation; };
        if (allocation && !allocation->freedAt && allocation->isForKernels() &&
            std::none_of(work_.buffers.begin(), work_.buffers.end(), isIt)) {
            // Offsets in messages count from the allocation's start.
            work_.buffers.push_back({allocation, address == allocation->start ? name : "the allocation of " + name});
        }
        return address;
    }

    OperatorWork& work_;
    const aclnn::Executor& executor_;
    uint8_t* const workspace_;
    Baggage baggage_;
};

aclError submit(Call& call, aclrtStream given, std::unique_ptr<Work> work) {
    if (const Stream* const stream = call.stream(given)) {
        call.submit(*stream, work.release());
    }
    return call.error == ACL_SUCCESS ? OK : aclnn::kRuntimeError;
}

}  // namespace
}  // namespace ascbuild::acl

namespace ascbuild::aclnn {

aclnnStatus Call::refuse(aclnnStatus status, const std::string& message) const {
    return acl::Call(name).warn(status, message);
}

aclnnStatus Call::blame(const char* kind, aclnnStatus status, const std::string& message) const {
    acl::Call call(name);
    if (std::strcmp(kind, "unsupported") == 0) {
        call.refuse("for " + message);
    }
    return call.fault(kind, status, message);
}

bool Call::sharesMemory() { return false; }

// ascbuild/backends/cpu/aclnn/service.py answers.
aclnnStatus Call::tile(const Executor& executor, const std::string& question, Tiling& tiling) const {
    acl::Call call(name);
    if (!call.context()) {
        return kRuntimeError;
    }
    std::fflush(stdout);
    acl::supervisor.send(acl::Line("tiling")
                             .text("operator", executor.op.record.text("type"))
                             .text("variant", executor.variant)
                             .number("size", question.size())
                             .done());
    acl::Request answer = acl::supervisor.ask(question);
    if (const Record failure = answer["failure"]) {
        return *failure.text("finding")
                   ? blame(failure.text("finding"), failure.number("status"), failure.text("message"))
                   : refuse(failure.number("status"), failure.text("message"));
    }
    const Record launch = answer["launch"];
    std::fputs(launch.text("printed"), stdout);
    tiling = {launch.number("key"),
              static_cast<uint32_t>(launch.number("blocks")),
              fromHex(launch.text("data")),
              numbersIn(launch.text("workspaces")),
              launch.number("fills_outputs") != 0,
              launch.text("library"),
              answer.text()};
    return OK;
}

aclnnStatus Call::admit(const std::string& what, const uint8_t* start, size_t bytes) const {
    acl::Call call(name);
    const acl::Allocation& allocation = acl::allocationForKernel(start, what + " of " + name + " is ", call.trail());
    const size_t offset = start - allocation.start;
    if (bytes != 0 && (offset > allocation.capacity() || bytes > allocation.capacity() - offset)) {
        return call.fault("global-out-of-bounds", kBadArgument,
                          formatted("%s takes %zu bytes from byte %td of %s, which has %zu bytes", what.c_str(), bytes,
                                    offset, allocation.words().c_str(), allocation.bytes));
    }
    return OK;
}

aclnnStatus Call::copy(const View& view, uint8_t* dense, bool isToView) const {
    acl::Call call(name);
    return acl::submit(call, stream, std::make_unique<acl::ViewCopy>(view, dense, isToView));
}

aclnnStatus Call::store(uint8_t* to, const std::string& content) const {
    acl::Call call(name);
    if (const aclnnStatus status = admit("an output that starts as its InitValue", to, content.size())) {
        return status;
    }
    acl::Baggage baggage;
    const acl::Side target{to, 0, acl::memory.find(to)}, source = baggage.add("initial value", content);
    return acl::submit(call, stream, std::make_unique<acl::Transfer>(target, source, content.size(), 1));
}

aclnnStatus Call::fetch(const uint8_t* from, std::string& content) const {
    const bool hasFailed = aclrtSynchronizeStream(stream) ||
                           aclrtMemcpy(content.data(), content.size(), from, content.size(), ACL_MEMCPY_DEFAULT);
    return hasFailed ? kRuntimeError : OK;
}

aclnnStatus Call::run(const Executor& executor, uint8_t* workspace) const {
    acl::Call call(name);
    auto work = std::make_unique<acl::OperatorWork>(*executor.tiling);
    acl::ArgumentRow row(*work, executor, workspace);
    for (size_t port = 0; port < executor.slots.size(); ++port) {
        row.addPort(port);
    }
    if (executor.shapeBytes() != 0) {
        row.add(workspace + executor.shapesAt);
    }
    row.addWorkspace();
    row.add(row.carry("tiling data", executor.tiling->data));
    return acl::submit(call, stream, std::move(work));
}

}  // namespace ascbuild::aclnn
