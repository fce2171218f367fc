// The graph engine's view of a node, which support checks in definitions are written against.
#pragma once

#include <utility>
#include <vector>

#include <ascbuild/host/types.h>

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
    std::vector<int64_t> GetDims() const { return dims_; }
    size_t GetDimNum() const { return dims_ == UNKNOWN_RANK ? 0 : dims_.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
    graphStatus SetDim(size_t axis, int64_t size) {
        if (axis >= dims_.size()) {
            return GRAPH_FAILED;
        }
        dims_[axis] = size;
        return GRAPH_SUCCESS;
    }
    // Unlike gert::Shape, 0 for a scalar; -1 when a dimension is unknown.
    int64_t GetShapeSize() const;

private:
    std::vector<int64_t> dims_;
};

class TensorDesc {
public:
    TensorDesc() = default;
    explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType type = DT_FLOAT)
        : shape_(std::move(shape)), format_(format), type_(type) {}
    Shape GetShape() const { return shape_; }
    Shape GetOriginShape() const { return shape_; }
    Format GetFormat() const { return format_; }
    Format GetOriginFormat() const { return format_; }
    DataType GetDataType() const { return type_; }

private:
    Shape shape_;
    Format format_ = FORMAT_ND;
    DataType type_ = DT_FLOAT;
};

// Abstract: only graph compilation calls the functions that take one, so none is ever made here.
class Operator {
public:
    virtual ~Operator() = default;
    virtual graphStatus GetName(AscendString& name) const = 0;
    virtual graphStatus GetOpType(AscendString& type) const = 0;
    virtual size_t GetInputsSize() const = 0;
    virtual size_t GetOutputsSize() const = 0;
    virtual TensorDesc GetInputDesc(uint32_t index) const = 0;
    virtual TensorDesc GetOutputDesc(uint32_t index) const = 0;
    virtual TensorDesc GetInputDescByName(const char* name) const = 0;
    virtual TensorDesc GetOutputDescByName(const char* name) const = 0;
    virtual TensorDesc GetDynamicInputDesc(const char* name, uint32_t index) const = 0;
    virtual int32_t GetDynamicInputNum(const char* name) const = 0;
    virtual graphStatus GetAttr(const char* name, bool& value) const = 0;
    virtual graphStatus GetAttr(const char* name, int32_t& value) const = 0;
    virtual graphStatus GetAttr(const char* name, int64_t& value) const = 0;
    virtual graphStatus GetAttr(const char* name, float& value) const = 0;
    virtual graphStatus GetAttr(const char* name, std::string& value) const = 0;
    virtual graphStatus GetAttr(const char* name, AscendString& value) const = 0;
    virtual graphStatus GetAttr(const char* name, std::vector<int64_t>& value) const = 0;
};

}  // namespace ge
