// What an operator's generated aclnn functions (templates/aclnn.cpp.j2) pass on to toolchains/cpu/aclnn.
#pragma once

#include <ascbuild/acl/tensors.h>

namespace ascbuild::aclnn {

// As in ascbuild/operators/aclnn.py.
enum class Kind { Tensor, TensorList, Scalar, ScalarList, IntArray, FloatArray, BoolArray, Int, Float, Bool, Str };
enum class Role { Input, Attr, Output };

struct Argument {
    const char* name;
    Role role;
    // Among the definition's inputs, attributes or outputs.
    uint32_t index;
    Kind kind;
    // A handle or a text, or the address of a number.
    const void* value;
};

struct Arguments {
    const char* function;
    // The records of ascbuild/backends/cpu/aclnn/description.py, and then a null.
    const char* const* description;
    const Argument* list;
    uint32_t count;
};

__attribute__((visibility("default"))) aclnnStatus plan(const Arguments& arguments, uint64_t* workspaceSize,
                                                        aclOpExecutor** executor);
__attribute__((visibility("default"))) aclnnStatus launch(const char* function, void* workspace, uint64_t workspaceSize,
                                                          aclOpExecutor* executor, aclrtStream stream);

}  // namespace ascbuild::aclnn
