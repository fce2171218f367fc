// The values of a value-dependent integer input.
#pragma once

#include <ascbuild/host/log.h>

namespace ascbuild::host {

// False, with the reason logged, unless the tensor has values and they are 32- or 64-bit integers.
bool ReadIntegers(const gert::Tensor* tensor, std::vector<int64_t>& values);

}  // namespace ascbuild::host

namespace Ops::Base {

// Operators that use this namespace rely on it to bring `ge` along.
using namespace ge;

template <typename Stored, typename T>
bool GetValueToInteger(const gert::Tensor* tensor, T& value) {
    if (!tensor->GetAddr() || tensor->GetShapeSize() <= 0) {
        return false;
    }
    value = static_cast<T>(*tensor->GetData<Stored>());
    return true;
}

template <typename Stored>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    if (!tensor->GetAddr()) {
        return false;
    }
    shape.SetScalar();
    for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) {
        shape.AppendDim(tensor->GetData<Stored>()[i]);
    }
    return true;
}

template <typename Context, typename T>
bool GetConstInt(const Context* context, int64_t index, T& value) {
    std::vector<int64_t> values;
    if (!ascbuild::host::ReadIntegers(context->GetInputTensor(index), values) || values.empty()) {
        return false;
    }
    value = static_cast<T>(values.front());
    return true;
}

template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape) {
    std::vector<int64_t> values;
    if (!ascbuild::host::ReadIntegers(context->GetInputTensor(index), values)) {
        return false;
    }
    shape.SetScalar();
    for (int64_t value : values) {
        shape.AppendDim(value);
    }
    return true;
}

}  // namespace Ops::Base
