// Conversions, data buffers and the log, none of which needs a device.
#include <cmath>

#include <ascbuild/common/rounding.h>

#include "../call.h"

using namespace ascbuild::acl;

struct aclDataBuffer {
    void* data;
    size_t size;
};

// CANN's two conversions know no infinity or NaN: the top binade holds numbers, and what does not fit saturates.
float aclFloat16ToFloat(aclFloat16 value) {
    const int binade = value >> 10 & 0x1F, fraction = value & 0x3FF;
    const float magnitude =
        std::ldexp(static_cast<float>(binade ? 0x400 + fraction : fraction), std::max(binade, 1) - 25);
    return value >> 15 ? -magnitude : magnitude;
}

aclFloat16 aclFloatToFloat16(float value) {
    using namespace ascbuild;
    const float number = std::isnan(value) ? std::copysign(INFINITY, value) : value;
    return HalfFormat::encode(toExact(number), Rounding::NearestEven, true);
}

size_t aclDataTypeSize(aclDataType dataType) {
    switch (dataType) {
        case ACL_DT_UNDEFINED:
        case ACL_STRING:
            return 0;
        case ACL_COMPLEX128:
            return 16;
        case ACL_INT64:
        case ACL_UINT64:
        case ACL_DOUBLE:
        case ACL_COMPLEX64:
            return 8;
        case ACL_FLOAT:
        case ACL_INT32:
        case ACL_UINT32:
        case ACL_COMPLEX32:
            return 4;
        case ACL_FLOAT16:
        case ACL_BF16:
        case ACL_INT16:
        case ACL_UINT16:
            return 2;
        default:
            // CANN gives the types of four and six bits no size of their own, but that of the widest scalar.
            return dataType >= ACL_FLOAT6_E3M2 ? 8 : 1;
    }
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) { return new aclDataBuffer{data, size}; }

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
    Call call;
    if (!dataBuffer) {
        return call.warn(ACL_ERROR_INVALID_PARAM, "dataBuffer is null");
    }
    delete dataBuffer;
    return ACL_SUCCESS;
}

aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
    Call call;
    if (call.has(dataBuffer, "dataBuffer")) {
        *dataBuffer = {data, size};
    }
    return call.error;
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) { return dataBuffer ? dataBuffer->data : nullptr; }
size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) { return dataBuffer ? dataBuffer->size : 0; }

// There is no log file, so standard error takes its place. As in CANN, only errors pass unless the variable says so.
void aclAppLog(aclLogLevel logLevel, const char* func, const char* file, uint32_t line, const char* fmt, ...) {
    static constexpr const char* kLevels[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
    const char* const least = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    if (static_cast<size_t>(logLevel) < std::size(kLevels) && logLevel >= (least ? std::atoi(least) : ACL_ERROR)) {
        char message[1024];
        va_list values;
        va_start(values, fmt);
        std::vsnprintf(message, sizeof message, fmt, values);
        va_end(values);
        std::fprintf(stderr, "[%s] %s:%u %s: %s\n", kLevels[logLevel], file, line, func, message);
    }
}
