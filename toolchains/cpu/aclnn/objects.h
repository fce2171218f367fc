// What the caller holds by handle. A handle is a number that is never used again, so a stale one is known for that.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "machine.h"

namespace ascbuild::aclnn {

// The first ones are in the order of `Kind`.
enum class Sort : uint8_t { Tensor, TensorList, Scalar, ScalarList, IntArray, FloatArray, BoolArray, Executor };
constexpr const char* kSortNames[] = {"aclTensor",   "aclTensorList", "aclScalar",    "aclScalarList",
                                      "aclIntArray", "aclFloatArray", "aclBoolArray", "aclOpExecutor"};

// Which members count depends on its sort.
struct Object {
    Operand operand;
    Sizes storageShape;
    std::vector<const void*> members;
    std::optional<Executor> executor;
};

// Threads may share it, but not an object that one of them changes.
class Objects {
public:
    template <class Handle>
    Handle* add(Sort sort, Object object) {
        return reinterpret_cast<Handle*>(enter(sort, std::move(object)));
    }

    // Null once it has left a message. `what` names the parameter.
    std::shared_ptr<Object> find(const Call& call, Sort sort, const void* handle, const std::string& what) {
        const std::shared_ptr<Object> object = look(sort, handle);
        const char* const type = kSortNames[static_cast<int>(sort)];
        if (!handle) {
            call.refuse(kNullArgument, what + " is null");
        } else if (!object && !wasMade(sort, handle)) {
            call.blame("bad-handle", kBadArgument, formatted("%s is no %s", what.c_str(), type));
        } else if (!object) {
            const char* const hint =
                sort == Sort::Executor ? "a launch uses it up, unless aclSetAclOpExecutorRepeatable comes first"
                : sort == Sort::Tensor || sort == Sort::Scalar ? "note that destroying a list destroys its members"
                                                               : "destroy it once, after its last use";
            call.blame("bad-handle", kBadArgument,
                       formatted("%s is an %s that was destroyed; %s", what.c_str(), type, hint));
        }
        return object;
    }

    std::shared_ptr<Object> look(Sort sort, const void* handle) {
        const std::lock_guard lock(mutex_);
        const auto found = all_.find(reinterpret_cast<uintptr_t>(handle));
        return found != all_.end() && wasMade(sort, handle) ? found->second : nullptr;
    }

    void remove(const void* handle) {
        const std::lock_guard lock(mutex_);
        all_.erase(reinterpret_cast<uintptr_t>(handle));
    }

    static bool wasMade(Sort sort, const void* handle) {
        return reinterpret_cast<uintptr_t>(handle) >> kSerialBits == tagOf(sort);
    }

private:
    static constexpr int kSerialBits = 48;

    // No address starts so.
    static uintptr_t tagOf(Sort sort) { return 0x5A00 + static_cast<int>(sort); }

    uintptr_t enter(Sort sort, Object object) {
        const std::lock_guard lock(mutex_);
        const uintptr_t handle = tagOf(sort) << kSerialBits | ++serial_;
        all_[handle] = std::make_shared<Object>(std::move(object));
        return handle;
    }

    std::mutex mutex_;
    std::map<uintptr_t, std::shared_ptr<Object>> all_;
    uintptr_t serial_ = 0;
};

inline Objects& objects = *new Objects;

// What a call returns when `find` has given null.
inline aclnnStatus statusFor(const void* handle) { return handle ? kBadArgument : kNullArgument; }

}  // namespace ascbuild::aclnn
