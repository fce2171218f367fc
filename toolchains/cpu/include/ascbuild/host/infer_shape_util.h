// Ready-made shape inference for elementwise, broadcast and reduce operators.
#pragma once

#include <ascbuild/host/log.h>
#include <ascbuild/host/registry.h>
#include <ascbuild/host/shape_util.h>

namespace ascbuild::host {

ge::graphStatus ReduceShape(const gert::Shape& input, const std::vector<int64_t>& axes, bool keepDims,
                            gert::Shape& output);

}  // namespace ascbuild::host

namespace Ops::Base {

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputCount);
bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* output);
bool BroadcastShape(const std::vector<const gert::Shape*>& inputs, gert::Shape* output);

// Input 1 holds the axes, and attribute 0 is keep_dims.
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output) {
    return ascbuild::host::ReduceShape(*input, std::vector<int64_t>(axes, axes + count), true, *output);
}

template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output) {
    return ascbuild::host::ReduceShape(*input, std::vector<int64_t>(axes, axes + count), false, *output);
}

template <typename T>
ge::graphStatus ReduceDims(const gert::Shape* input, const gert::Tensor* axes, int32_t count, bool keepDims,
                           gert::Shape* output) {
    const T* first = axes->GetData<T>();
    return ascbuild::host::ReduceShape(*input, std::vector<int64_t>(first, first + count), keepDims, *output);
}

}  // namespace Ops::Base
