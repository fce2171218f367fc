// An operator's two functions. As in CANN, the first runs tiling but no shape inference: the caller shapes the outputs.
#include "../binding.h"

namespace ascbuild::aclnn {
namespace {

constexpr size_t kWorkspaceAlignment = 512;

bool hasNothingToWrite(const Executor& executor) {
    const Operator& op = executor.op;
    for (size_t port = op.inputs; port < op.ports.size(); ++port) {
        for (const Operand& member : executor.membersOf(port)) {
            if (member.elements() != 0) {
                return false;
            }
        }
    }
    return op.inputs < op.ports.size() && !op.has("launches_empty");
}

// Tiling runs once for each distinct call.
aclnnStatus tile(const Call& call, Executor& executor) {
    constexpr size_t kMostRemembered = 1024, kMostBlocks = 65535;
    static auto& remembered = *new std::map<std::string, Tiling>;
    static auto& mutex = *new std::mutex;
    const std::string asked = question::of(executor), key = bytesIn(executor.variant) + asked;
    std::unique_lock lock(mutex);
    if (const auto found = remembered.find(key); found != remembered.end()) {
        executor.tiling = found->second;
        return OK;
    }
    lock.unlock();
    Tiling& tiling = executor.tiling.emplace();
    if (const aclnnStatus status = call.tile(executor, asked, tiling)) {
        return status;
    }
    if (tiling.blocks == 0 || tiling.blocks > kMostBlocks) {
        return call.blame("bad-launch", kTilingError,
                          formatted("tiling asks for %u blocks; it must call SetBlockDim with from 1 to %zu",
                                    tiling.blocks, kMostBlocks));
    }
    lock.lock();
    if (remembered.size() == kMostRemembered) {
        remembered.clear();
    }
    remembered[key] = tiling;
    return OK;
}

// Whether some input's strides are the kernel's own business.
bool takesViews(const Operator& op) {
    return std::any_of(op.ports.begin(), op.ports.end(), [](const Port& port) { return port.has("keeps_strides"); });
}

bool needsCopy(const Port& port, const Operand& operand) {
    return port.isInput && !port.has("keeps_strides") && !operand.isContiguous();
}

aclnnStatus layOutWorkspace(const Call& call, Executor& executor) {
    size_t& bytes = executor.workspaceBytes;
    for (int64_t size : executor.tiling->workspaces) {
        bytes += size;
    }
    if (executor.shapeBytes() != 0) {
        executor.shapesAt = alignUp(bytes, kWorkspaceAlignment);
        bytes = executor.shapesAt + executor.shapeBytes();
    }
    for (size_t index = 0; index < executor.slots.size(); ++index) {
        const Port& port = executor.op.ports[index];
        for (Operand& member : executor.slots[index].members) {
            if (!port.isInput && !member.isContiguous() && !takesViews(executor.op)) {
                return call.blame("bad-argument", kBadArgument,
                                  member.name +
                                      " is not contiguous; a device would not refuse that, but write it as "
                                      "if it were, so give a contiguous output");
            }
            if (needsCopy(port, member) && executor.op.has("copies_views")) {
                if (typeOf(member.type).bits % 8 != 0) {
                    return call.blame("unsupported", kBadArgument, "a strided view of elements smaller than a byte");
                }
                member.copiedTo = alignUp(bytes, kWorkspaceAlignment);
                bytes = *member.copiedTo + alignUp(member.bytes(), kWorkspaceAlignment);
            }
        }
    }
    return OK;
}

// It stops at the first status that is not OK.
template <class Visit>
aclnnStatus forOperands(const Executor& executor, Visit visit) {
    for (size_t port = 0; port < executor.slots.size(); ++port) {
        for (const Operand& member : executor.slots[port].members) {
            if (const aclnnStatus status = member.values ? OK : visit(port, member)) {
                return status;
            }
        }
    }
    return OK;
}

aclnnStatus admit(const Call& call, const Port& port, const Operand& operand) {
    if (needsCopy(port, operand) && !operand.copiedTo) {
        return call.refuse(kInnerError, operand.name + " is not contiguous; make it so, or give the input '" +
                                            port.name + "' AutoContiguous() in the operator's definition");
    }
    if (operand.elements() != 0 && !operand.storage && !port.isOptional) {
        return call.blame("bad-argument", kNullArgument, operand.name + " has elements, and its data pointer is null");
    }
    // How much of any other the kernel uses is up to the kernel.
    return operand.elements() == 0 || !operand.storage
               ? OK
               : call.admit(operand.name, operand.start(), operand.copiedTo ? operand.reach() : 0);
}

aclnnStatus fill(const Call& call, const char* digits, const Operand& output, uint8_t* workspace) {
    if (!digits || output.bytes() == 0 || !output.storage) {
        return OK;
    }
    std::string content = fromHex(digits);
    while (content.size() < output.bytes()) {
        content += content;
    }
    content.resize(output.bytes());
    return call.store(addressOf(output, workspace), content);
}

aclnnStatus reshapeOutputs(const Call& call, const Executor& executor, const uint8_t* workspace) {
    constexpr uint64_t kRankMask = 0x7F;
    std::string bytes(executor.shapeBytes(), 0);
    if (const aclnnStatus status = call.fetch(workspace + executor.shapesAt, bytes)) {
        return status;
    }
    const auto* words = reinterpret_cast<const int64_t*>(bytes.data());
    for (size_t port = executor.op.inputs; port < executor.slots.size(); ++port) {
        if (!executor.op.ports[port].has("is_computed")) {
            continue;
        }
        const size_t rank = *words & kRankMask;
        const Sizes shape(words + 1, words + 1 + smaller(rank, kShapeWords - 1));
        words += kShapeWords;
        for (const Operand& output : executor.membersOf(port)) {
            View computed = output;
            computed.strides = denseStrides(computed.shape = shape);
            if (rank >= kShapeWords || !computed.isSound() || computed.elements() > output.elements()) {
                return call.blame("output-shape", kBadArgument,
                                  "the kernel reported " +
                                      (rank < kShapeWords ? "the shape " + listed(shape) : "no valid shape") + " for " +
                                      output.name + ", which has room for " + listed(output.shape));
            }
            const auto tensor = objects.find(call, Sort::Tensor, output.handle, output.name);
            if (!tensor) {
                return kBadArgument;
            }
            tensor->operand.shape = tensor->storageShape = shape;
            tensor->operand.strides = computed.strides;
        }
    }
    return OK;
}

aclnnStatus prepare(const Call& call, const Executor& executor, uint8_t* workspace) {
    const std::vector<Port>& ports = executor.op.ports;
    aclnnStatus status =
        forOperands(executor, [&](size_t port, const Operand& one) { return admit(call, ports[port], one); });
    if (status == OK && executor.workspaceBytes != 0) {
        status = call.admit("the workspace", workspace, executor.workspaceBytes);
    }
    if (status == OK) {
        status = forOperands(executor, [&](size_t, const Operand& one) {
            return one.copiedTo ? call.copy(one, addressOf(one, workspace), false) : OK;
        });
    }
    for (size_t port = executor.op.inputs; port < ports.size(); ++port) {
        for (const Operand& output : executor.membersOf(port)) {
            status = status == OK ? fill(call, executor.initialValue(ports[port], output), output, workspace) : status;
        }
    }
    // A shape that the kernel never writes must not pass for one.
    return status == OK && executor.shapeBytes() != 0
               ? call.store(workspace + executor.shapesAt, std::string(executor.shapeBytes(), '\xFF'))
               : status;
}

aclnnStatus conclude(const Call& call, const Executor& executor, uint8_t* workspace) {
    for (const Port& port : executor.op.ports) {
        for (size_t i = 0; port.updated >= 0 && i < executor.slots[port.updated].members.size(); ++i) {
            const Operand& member = executor.slots[port.updated].members[i];
            if (const aclnnStatus status =
                    member.copiedTo ? call.copy(member, addressOf(member, workspace), true) : OK) {
                return status;
            }
        }
    }
    return executor.shapeBytes() != 0 ? reshapeOutputs(call, executor, workspace) : OK;
}

}  // namespace

aclnnStatus plan(const Arguments& arguments, uint64_t* workspaceSize, aclOpExecutor** handle) {
    const Call call{arguments.function};
    if (!workspaceSize || !handle) {
        return call.refuse(kNullArgument, handle ? "workspaceSize is null" : "executor is null");
    }
    Object object;
    Executor& executor = object.executor.emplace(arguments.description);
    aclnnStatus status = Binding(call, executor).bind(arguments);
    if (status == OK && !hasNothingToWrite(executor)) {
        status = tile(call, executor);
        status = status == OK ? layOutWorkspace(call, executor) : status;
    }
    if (status == OK) {
        *workspaceSize = executor.workspaceBytes;
        *handle = objects.add<aclOpExecutor>(Sort::Executor, std::move(object));
    }
    return status;
}

aclnnStatus launch(const char* function, void* workspace, uint64_t workspaceSize, aclOpExecutor* handle,
                   aclrtStream stream) {
    const Call call{function, stream};
    const auto object = objects.find(call, Sort::Executor, handle, "executor");
    if (!object) {
        return statusFor(handle);
    }
    const Executor& executor = *object->executor;
    if (workspaceSize != 0 && !workspace) {
        return call.refuse(kNullArgument, formatted("workspace is null, and its size is %" PRIu64, workspaceSize));
    }
    if (workspaceSize < executor.workspaceBytes) {
        return call.refuse(kBadArgument, formatted("the workspace has %" PRIu64 " bytes, and the operator needs %zu",
                                                   workspaceSize, executor.workspaceBytes));
    }
    if (!executor.isRepeatable) {
        objects.remove(handle);
    }
    if (!executor.tiling) {
        return OK;
    }
    auto* const room = static_cast<uint8_t*>(workspace);
    aclnnStatus status = prepare(call, executor, room);
    status = status == OK ? call.run(executor, room) : status;
    return status == OK ? conclude(call, executor, room) : status;
}

}  // namespace ascbuild::aclnn
