// Launching one executor again and again, on other memory.
#include "../objects.h"

namespace ascbuild::aclnn {
namespace {

enum class Among { Inputs, Outputs, Both };

// With no `member`, `index` counts tensors: each of a list's, and one for an optional tensor that is absent. With one,
// it counts the function's parameters.
Operand* operandAt(Executor& executor, Among among, size_t index, std::optional<size_t> member) {
    const Operator& op = executor.op;
    const size_t end = among == Among::Inputs ? op.inputs : op.ports.size();
    for (size_t port = among == Among::Outputs ? op.inputs : 0; port < end; ++port) {
        Slot& slot = executor.slots[executor.holderOf(port)];
        const size_t count = op.ports[port].isList && !member ? slot.members.size() : slot.isParameter;
        if (index < count) {
            return member.value_or(index) < slot.members.size() ? &slot.members[member.value_or(index)] : nullptr;
        }
        index -= count;
    }
    return nullptr;
}

aclnnStatus move(const Call& call, aclOpExecutor* handle, Among among, size_t index, std::optional<size_t> member,
                 const void* given, void* address) {
    const auto executor = objects.find(call, Sort::Executor, handle, "executor");
    auto tensor = executor ? objects.find(call, member ? Sort::TensorList : Sort::Tensor, given, "tensor") : nullptr;
    if (!tensor) {
        return kInnerNull;
    }
    Operand* const operand = operandAt(*executor->executor, among, index, member);
    if (!operand || operand->values || (member && *member >= tensor->members.size())) {
        return call.refuse(kBadArgument, formatted("the executor has no tensor at index %zu", index) +
                                             (member ? formatted(" and relative index %zu", *member) : ""));
    }
    if (member && !(tensor = objects.find(call, Sort::Tensor, tensor->members[*member], "the list's member"))) {
        return kInnerNull;
    }
    operand->storage = tensor->operand.storage = static_cast<uint8_t*>(address);
    operand->offset = tensor->operand.offset;
    return OK;
}

}  // namespace
}  // namespace ascbuild::aclnn

using namespace ascbuild::aclnn;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
    const auto object = objects.find({__func__}, Sort::Executor, executor, "executor");
    return object ? (object->executor->isRepeatable = true, OK) : kInnerNull;
}

// CANN keeps its executors in a pool, so one that a launch has used up may still be destroyed.
aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
    if (!Objects::wasMade(Sort::Executor, executor) &&
        !objects.find({__func__}, Sort::Executor, executor, "executor")) {
        return kInnerNull;
    }
    objects.remove(executor);
    return OK;
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
    return move({__func__}, executor, Among::Inputs, index, {}, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
    return move({__func__}, executor, Among::Outputs, index, {}, tensor, addr);
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
    return move({__func__}, executor, Among::Both, index, {}, tensor, addr);
}

aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                         aclTensorList* tensors, void* addr) {
    return move({__func__}, executor, Among::Inputs, irIndex, relativeIndex, tensors, addr);
}

aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                          aclTensorList* tensors, void* addr) {
    return move({__func__}, executor, Among::Outputs, irIndex, relativeIndex, tensors, addr);
}

aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                    aclTensorList* tensors, void* addr) {
    return move({__func__}, executor, Among::Both, irIndex, relativeIndex, tensors, addr);
}
