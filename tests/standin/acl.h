// The stand-in's acl/acl.h. It declares only enough for `doctor --selftest` to have something to compare.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ACL_EVENT_TIME_LINE 8
struct aclrtLaunchKernelCfg {
    void* attrs;
    size_t numAttrs;
};
struct aclrtPlaceHolderInfo {
    uint32_t addrOffset, dataOffset;
};

extern "C" {
int aclInit(const char*);
int aclrtGetDeviceCount(uint32_t*);
int aclrtLaunchKernelWithHostArgs(void*, uint32_t, void*, aclrtLaunchKernelCfg*, void*, size_t, aclrtPlaceHolderInfo*,
                                  size_t);
}
