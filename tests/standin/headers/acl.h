// The stand-in's acl/acl.h. After ascbuild's own, it declares enough for `doctor --selftest` to compare a launch.
#pragma once

#include <ascbuild/acl/runtime.h>

struct aclrtLaunchKernelCfg {
    void* attrs;
    size_t numAttrs;
};
struct aclrtPlaceHolderInfo {
    uint32_t addrOffset, dataOffset;
};

extern "C" int aclrtLaunchKernelWithHostArgs(void*, uint32_t, void*, aclrtLaunchKernelCfg*, void*, size_t,
                                             aclrtPlaceHolderInfo*, size_t);
