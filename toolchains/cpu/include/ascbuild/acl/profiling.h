// The marks that a program puts around a launch, which tell the profiler of its tensors.
#pragma once

#include <ascbuild/acl/runtime.h>

#define ACL_PROF_TENSOR_DATA_SHAPE_LEN 8

typedef enum { ACL_PROF_MESSAGE_TYPE_TENSOR_INFO } aclprofMessageType;

// Programs from before the toolkit had these declare their own.
#ifndef ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_EVENT_ATTR_VERSION 1

typedef struct aclprofTensor {
    uint32_t type, format, dataType, shapeDim;
    uint32_t shape[ACL_PROF_TENSOR_DATA_SHAPE_LEN];
} aclprofTensor;

typedef struct aclprofTensorInfo {
    uint64_t opNameId, opTypeId;
    uint32_t resv, tensorNum, kernelType, blockNums;
    void* stream;
    aclprofTensor* tensors;
} aclprofTensorInfo;

typedef struct aclprofEventAttributes {
    uint16_t version, size;
    uint32_t messageType;
    union Message {
        aclprofTensorInfo* tensorInfo;
    } message;
} aclprofEventAttributes;
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

uint64_t aclprofStr2Id(const char* text);
aclError aclprofRangePushEx(struct aclprofEventAttributes* attributes);
aclError aclprofRangePop(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
