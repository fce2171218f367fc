// What every spelling of a log call ends in. It has none of the macros that a repository may define for itself.
#pragma once

#include <cstdint>

#include <ascbuild/common/markers.h>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3

// The module under which operators log. Older toolkits give it with `log/log.h`.
#ifndef OP
enum { OP = 63 };
#endif

extern "C" ASCBUILD_NATIVE(logs_level) int32_t CheckLogLevel(int32_t module, int32_t level);

namespace ascbuild::host {

ASCBUILD_NATIVE(log) void Log(int level, const char* file, int line, const char* format, ...);

}  // namespace ascbuild::host
