// Log and check macros. Errors reach the user as the reason why an operator turned its inputs down.
// ASCEND_GLOBAL_LOG_LEVEL (0 debug, 1 info, 2 warning, 3 error) turns the others on, as it does under CANN.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <ascbuild/host/context.h>
#include <ascbuild/host/error_report.h>

constexpr int32_t OP_MODULE_ID = 63;

namespace ascbuild::host {

inline std::string Text(const std::string& text) { return text; }
inline std::string Text(const char* text) { return text ? text : "nil"; }

template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
std::string Text(T number) {
    return std::to_string(number);
}

}  // namespace ascbuild::host

namespace Ops::Base {

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string GetOpInfo(const std::string& name) { return name; }
inline const char* GetOpInfo(const char* name) { return name ? name : "nil"; }
std::string GetOpInfo(const gert::ComputeNodeInfo* context);

}  // namespace Ops::Base

#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), 0)
#endif

// A program serves one operator, so `op` says nothing new. Some operators log with no format at all.
#define ASCBUILD_LOG(level, op, ...)                                          \
    do {                                                                      \
        if (false) {                                                          \
            static_cast<void>(op);                                            \
        }                                                                     \
        if (CheckLogLevel(OP_MODULE_ID, level)) {                             \
            ::ascbuild::host::Log(level, __FILE__, __LINE__, "" __VA_ARGS__); \
        }                                                                     \
    } while (false)

#define OP_LOGD(op, ...) ASCBUILD_LOG(DLOG_DEBUG, op, __VA_ARGS__)
#define OP_LOGI(op, ...) ASCBUILD_LOG(DLOG_INFO, op, __VA_ARGS__)
#define OP_LOGW(op, ...) ASCBUILD_LOG(DLOG_WARN, op, __VA_ARGS__)
#define OP_LOGE(op, ...) ASCBUILD_LOG(DLOG_ERROR, op, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(op, ...) ASCBUILD_LOG(DLOG_ERROR, op, __VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(op, ...) ASCBUILD_LOG(DLOG_ERROR, op, __VA_ARGS__)
#define OpLogSub(module, level, op, ...) ASCBUILD_LOG(level, op, __VA_ARGS__)
#define OpLogErrSub(module, level, op, ...) ASCBUILD_LOG(level, op, __VA_ARGS__)
#define D_OP_LOGD(op, ...) ASCBUILD_LOG(DLOG_DEBUG, op, __VA_ARGS__)
#define D_OP_LOGI(op, ...) ASCBUILD_LOG(DLOG_INFO, op, __VA_ARGS__)
#define D_OP_LOGW(op, ...) ASCBUILD_LOG(DLOG_WARN, op, __VA_ARGS__)
#define D_OP_LOGE(op, ...) ASCBUILD_LOG(DLOG_ERROR, op, __VA_ARGS__)

#define OP_CHECK_IF(condition, report, leave) \
    do {                                      \
        if (condition) {                      \
            report;                           \
            leave;                            \
        }                                     \
    } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                                             \
    OP_CHECK_IF((pointer) == nullptr, ASCBUILD_LOG(DLOG_ERROR, context, "%s is null", #pointer), \
                return ::ge::GRAPH_FAILED)

#define ASCBUILD_TEXT(value) ::ascbuild::host::Text(value).c_str()
#define ASCBUILD_LOG_EXPECTED(op, what, name, actual, expected)                                      \
    ASCBUILD_LOG(DLOG_ERROR, op, "invalid %s of %s: got %s, expected %s", what, ASCBUILD_TEXT(name), \
                 ASCBUILD_TEXT(actual), ASCBUILD_TEXT(expected))
#define ASCBUILD_LOG_REASON(op, what, name, actual, reason)                                                     \
    ASCBUILD_LOG(DLOG_ERROR, op, "invalid %s of %s (%s): %s", what, ASCBUILD_TEXT(name), ASCBUILD_TEXT(actual), \
                 ASCBUILD_TEXT(reason))

#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) ASCBUILD_LOG_EXPECTED(op, "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) ASCBUILD_LOG_EXPECTED(op, "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) ASCBUILD_LOG_EXPECTED(op, "element count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) ASCBUILD_LOG_EXPECTED(op, "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) ASCBUILD_LOG_EXPECTED(op, "dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, ...) ASCBUILD_LOG_EXPECTED(op, "tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) ASCBUILD_LOG_EXPECTED(op, "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) ASCBUILD_LOG_EXPECTED(op, "length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) ASCBUILD_LOG_EXPECTED(op, "stride", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(op, ...) ASCBUILD_LOG_EXPECTED(op, "value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(op, ...) ASCBUILD_LOG_EXPECTED(op, "length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, ...) ASCBUILD_LOG_EXPECTED(op, "shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, ...) ASCBUILD_LOG_EXPECTED(op, "element count", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(op, ...) ASCBUILD_LOG_EXPECTED(op, "format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(op, ...) ASCBUILD_LOG_EXPECTED(op, "dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "element count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "element counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) ASCBUILD_LOG_REASON(op, "length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(op, name) ASCBUILD_LOG(DLOG_ERROR, op, "%s is missing", ASCBUILD_TEXT(name))
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, name, reason) \
    ASCBUILD_LOG(DLOG_ERROR, op, "invalid %s: %s", ASCBUILD_TEXT(name), ASCBUILD_TEXT(reason))
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(op, file, ...) ASCBUILD_LOG_REASON(op, "setting", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(op, file, ...) ASCBUILD_LOG_REASON(op, "settings", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(op, file, ...) ASCBUILD_LOG_EXPECTED(op, "setting", __VA_ARGS__)
