// The toolkit's own log, on which repositories build their macros. It goes where OP_LOGE and its kin go.
#pragma once

#include <ascbuild/host/log_levels.h>

#define DLOG_NULL 4
#define DLOG_EVENT 16

#define DEBUG_LOG_MASK 0x00010000U
#define SECURITY_LOG_MASK 0x00100000U
#define RUN_LOG_MASK 0x01000000U
#define STDOUT_LOG_MASK 0x10000000U

#define MSG_LENGTH 1024

// The vendor's operator builds define these for the log macros of their repositories.
#ifndef OPS_UTILS_LOG_SUB_MOD_NAME
#define OPS_UTILS_LOG_SUB_MOD_NAME "OP_TILING"
#endif
#ifndef OPS_UTILS_LOG_PACKAGE_TYPE
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#endif

enum { DLOG_TYPE_DEBUG = 0, DLOG_TYPE_RUN = 1 };

// The modules under which operators and applications log.
enum {
    SLOG = 0,
    HCCL = 3,
    FMK = 4,
    DVPP = 6,
    RUNTIME = 7,
    CCE = 8,
    KERNEL = 23,
    PROFILING = 31,
    APP = 33,
    AICPU = 36,
    FE = 39,
    GE = 45,
    ASCENDCL = 48,
    AIVECTOR = 56,
    TBE = 57,
    TUNE = 60,
    ASCENDCKERNEL = 69,
};

namespace ascbuild::host {

template <typename... Values>
void Record(int level, const char* file, int line, const char* format, Values... values) {
    // An event has the highest number, but is no error.
    const int rank = level < DLOG_DEBUG || level > DLOG_ERROR ? DLOG_INFO : level;
    if (CheckLogLevel(OP, rank)) {
        Log(rank, file, line, format, values...);
    }
}

}  // namespace ascbuild::host

template <typename... Values>
void DlogRecord(int32_t /* module */, int32_t level, const char* format, Values... values) {
    ascbuild::host::Record(level, nullptr, 0, format, values...);
}

template <typename... Values>
int32_t AlogRecord(uint32_t /* module */, uint32_t /* type */, int32_t level, const char* format, Values... values) {
    ascbuild::host::Record(level, nullptr, 0, format, values...);
    return 0;
}

inline int32_t AlogCheckDebugLevel(uint32_t module, int32_t level) { return CheckLogLevel(module, level); }

inline int32_t dlog_getlevel(int32_t module, int32_t* logsEvents) {
    if (logsEvents) {
        *logsEvents = CheckLogLevel(module, DLOG_INFO);
    }
    int32_t level = DLOG_DEBUG;
    while (!CheckLogLevel(module, level)) {
        ++level;
    }
    return level;
}

#define Dlog(module, level, ...) ::ascbuild::host::Record(level, __FILE__, __LINE__, __VA_ARGS__)
#define DlogSub(module, part, level, format, ...) Dlog(module, level, "[%s] " format, part, ##__VA_ARGS__)
#define dlog_debug(module, ...) Dlog(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) Dlog(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) Dlog(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) Dlog(module, DLOG_ERROR, __VA_ARGS__)
#define dlog_event(module, ...) Dlog(module, DLOG_EVENT, __VA_ARGS__)
