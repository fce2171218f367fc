// Marks for the profiler. As on a device where none is running, they are accepted and nothing is recorded.
#include <ascbuild/acl/profiling.h>

#include "../call.h"

using namespace ascbuild::acl;

uint64_t aclprofStr2Id(const char* text) { return text ? std::hash<std::string>{}(text) : UINT64_MAX; }

aclError aclprofRangePushEx(aclprofEventAttributes*) {
    const Call call;
    findings.warn("not-timed", "the simulator has no profiler, so this range is not recorded");
    return ACL_SUCCESS;
}

aclError aclprofRangePop() { return ACL_SUCCESS; }
