// Data types, formats and shapes.
#include <algorithm>

#include <ascbuild/host/graph.h>
#include <ascbuild/host/log.h>
#include <ascbuild/host/math_util.h>
#include <ascbuild/host/shape.h>

namespace {

struct TypeFacts {
    ge::DataType type;
    const char* name;
    int bits;
};

#define ASCBUILD_FACTS(name, value, bits) {ge::name, #name, bits},
constexpr TypeFacts kTypes[] = {ASCBUILD_GE_DATA_TYPES(ASCBUILD_FACTS)};
#define ASCBUILD_NAME(name) #name,
constexpr const char* kFormatNames[] = {ASCBUILD_GE_FORMATS(ASCBUILD_NAME)};

TypeFacts FactsOf(ge::DataType type) {
    for (const TypeFacts& facts : kTypes) {
        if (facts.type == type) {
            return facts;
        }
    }
    return {ge::DT_UNDEFINED, "DT_UNDEFINED", 0};
}

// Its enumerator's name, but for the one type that CANN prints in full.
const char* PrintedName(ge::DataType type) { return type == ge::DT_BF16 ? "DT_BFLOAT16" : FactsOf(type).name; }

}  // namespace

namespace Ops::Base {

std::string ToString(ge::DataType type) { return PrintedName(type); }
std::string ToString(ge::Format format) { return ge::GetFormatName(format); }

}  // namespace Ops::Base

namespace ge {

const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

int GetSizeByDataType(DataType type) {
    const int bits = FactsOf(type).bits;
    return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t elementCount, DataType type) {
    const int bits = FactsOf(type).bits;
    int64_t total;
    if (elementCount < 0 || bits == 0 || MulOverflow(elementCount, bits, total)) {
        return -1;
    }
    return Ops::Base::CeilDiv<int64_t>(total, 8);
}

const char* GetFormatName(Format format) {
    const int32_t primary = GetPrimaryFormat(format);
    return kFormatNames[primary < FORMAT_END ? primary : FORMAT_RESERVED];
}

std::string TypeUtils::DataTypeToSerialString(DataType type) { return PrintedName(type); }
std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }
AscendString TypeUtils::DataTypeToAscendString(DataType type) { return PrintedName(type); }
AscendString TypeUtils::FormatToAscendString(Format format) { return GetFormatName(format); }

DataType TypeUtils::SerialStringToDataType(const std::string& name) {
    for (const TypeFacts& facts : kTypes) {
        if (name == PrintedName(facts.type)) {
            return facts.type;
        }
    }
    return DT_UNDEFINED;
}

Format TypeUtils::SerialStringToFormat(const std::string& name) {
    const auto found = std::find(std::begin(kFormatNames), std::end(kFormatNames), name);
    return found == std::end(kFormatNames) ? FORMAT_RESERVED : static_cast<Format>(found - kFormatNames);
}

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& length) {
    const int size = GetSizeByDataType(type);
    if (size > 0) {
        length = size;
    }
    return size > 0;
}

int64_t Shape::GetShapeSize() const {
    int64_t count = !dims_.empty();
    for (int64_t size : dims_) {
        if (size < 0) {
            return UNKNOWN_DIM;
        }
        count *= size;
    }
    return count;
}

}  // namespace ge

namespace gert {

Shape::Shape(const std::initializer_list<int64_t>& dims) {
    for (int64_t size : dims) {
        AppendDim(size);
    }
}

void Shape::SetDim(size_t axis, int64_t size) {
    if (axis < kMaxDimNum) {
        dims_[axis] = size;
        // Not axis + 1: under CANN, too, setting a dimension does not bring it into the shape.
        rank_ = std::max(rank_, axis);
    }
}

Shape& Shape::AppendDim(int64_t size) {
    if (rank_ < kMaxDimNum) {
        dims_[rank_++] = size;
    }
    return *this;
}

int64_t Shape::GetShapeSize() const {
    int64_t count = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
        if (ge::MulOverflow(count, GetDim(axis), count)) {
            return kInvalidDimValue;
        }
    }
    return count;
}

bool Shape::operator==(const Shape& other) const {
    return rank_ == other.rank_ && std::equal(dims_, dims_ + std::min(rank_, kMaxDimNum), other.dims_);
}

}  // namespace gert
