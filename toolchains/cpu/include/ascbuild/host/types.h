// Status codes, data types and formats of the graph engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <ascbuild/common/id_lists.h>

// Exports a symbol from CANN's shared libraries; a host program is one executable.
#define OPBASE_API

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_MUL_OVERFLOW = 50331427;
constexpr graphStatus GRAPH_ADD_OVERFLOW = 50331428;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
extern const std::vector<int64_t> UNKNOWN_SHAPE;
extern const std::vector<int64_t> UNKNOWN_RANK;
constexpr int32_t kDataTypeSizeBitOffset = 1000;

#define ASCBUILD_ENUMERATOR(name, value, bits) name = value,
enum DataType { ASCBUILD_GE_DATA_TYPES(ASCBUILD_ENUMERATOR) DT_MAX };
#undef ASCBUILD_ENUMERATOR

#define ASCBUILD_ENUMERATOR(name) FORMAT_##name,
enum Format { ASCBUILD_GE_FORMATS(ASCBUILD_ENUMERATOR) FORMAT_END, FORMAT_MAX = 0xff };
#undef ASCBUILD_ENUMERATOR

// Bytes; kDataTypeSizeBitOffset + bits for a type narrower than a byte; -1 with no fixed width.
int GetSizeByDataType(DataType type);
int64_t GetSizeInBytes(int64_t elementCount, DataType type);
const char* GetFormatName(Format format);

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) != 0; }

template <typename A, typename B, typename Result>
bool MulOverflow(A a, B b, Result& result) {
    return __builtin_mul_overflow(a, b, &result);
}

template <typename A, typename B, typename Result>
bool AddOverflow(A a, B b, Result& result) {
    return __builtin_add_overflow(a, b, &result);
}

class AscendString {
public:
    AscendString() = default;
    AscendString(const char* text) : text_(text ? text : "") {}
    AscendString(const char* text, size_t length) : text_(text, length) {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }

private:
    std::string text_;
};

class TypeUtils {
public:
    static std::string DataTypeToSerialString(DataType type);
    static std::string FormatToSerialString(Format format);
    static AscendString DataTypeToAscendString(DataType type);
    static AscendString FormatToAscendString(Format format);
    static DataType SerialStringToDataType(const std::string& name);
    static Format SerialStringToFormat(const std::string& name);
    static bool GetDataTypeLength(DataType type, uint32_t& length);
};

}  // namespace ge

#ifndef ASCBUILD_INTERPRETED
template <>
struct std::hash<ge::AscendString> {
    size_t operator()(const ge::AscendString& text) const { return std::hash<std::string>()(text.GetString()); }
};
#endif
