// Making, asking and destroying tensors, scalars, arrays and lists.
#include "../objects.h"

namespace ascbuild::aclnn {
namespace {

bool describe(const Call& call, Object& object, const int64_t* dims, uint64_t rank, aclDataType type,
              const int64_t* strides, int64_t offset, aclFormat format, const int64_t* storageDims,
              uint64_t storageRank, void* data) {
    constexpr uint64_t kAbsurdRank = 1 << 16;
    if ((rank && !dims) || (storageRank && !storageDims) || larger(rank, storageRank) > kAbsurdRank) {
        return call.refuse(kNullArgument, "a shape is null, or has not as many dimensions as its count says") == OK;
    }
    const Sizes shape(dims, dims + rank);
    static_cast<View&>(object.operand) = {type,   format,
                                          shape,  strides ? Sizes(strides, strides + rank) : denseStrides(shape),
                                          offset, static_cast<uint8_t*>(data)};
    object.storageShape.assign(storageDims, storageDims + storageRank);
    return true;
}

Object onHost(const void* values, int type, const Sizes& shape) {
    Object object;
    static_cast<View&>(object.operand) = {type, ACL_FORMAT_ND, shape, denseStrides(shape)};
    object.operand.values.emplace(static_cast<const char*>(values ? values : ""), object.operand.bytes());
    return object;
}

bool hasValues(const Call& call, const void* values, uint64_t count) {
    return values || count == 0 || call.refuse(kNullArgument, "value is null") == OK;
}

template <class Array>
Array* makeArray(const Call& call, Sort sort, const void* values, uint64_t count, int type) {
    return hasValues(call, values, count) ? objects.add<Array>(sort, onHost(values, type, {int64_t(count)})) : nullptr;
}

template <class List, class Member>
List* makeList(const Call& call, Sort sort, const Member* const* members, uint64_t count) {
    if (!hasValues(call, members, count)) {
        return nullptr;
    }
    Object list;
    list.members.assign(members, members + count);
    return objects.add<List>(sort, std::move(list));
}

aclnnStatus destroy(const Call& call, Sort sort, const void* handle, const char* what = "its argument") {
    if (!handle) {
        return OK;
    }
    const auto object = objects.find(call, sort, handle, what);
    aclnnStatus status = object ? OK : kBadArgument;
    for (size_t i = 0; object && i < object->members.size(); ++i) {
        const Sort own = sort == Sort::TensorList ? Sort::Tensor : Sort::Scalar;
        status = larger(status, destroy(call, own, object->members[i], "a member of the list"));
    }
    if (object) {
        objects.remove(handle);
    }
    return status;
}

// Hands the object to `answer`, if that has somewhere to put its result.
template <class Answer>
aclnnStatus ask(const Call& call, Sort sort, const void* handle, bool hasRoom, Answer answer) {
    const auto object = objects.find(call, sort, handle, "its first argument");
    if (!object) {
        return statusFor(handle);
    }
    return hasRoom ? (answer(*object), OK) : call.refuse(kNullArgument, "a pointer for the result is null");
}

aclnnStatus askSizes(const Call& call, const aclTensor* tensor, int64_t** sizes, uint64_t* count,
                     const Sizes& (*choose)(const Object&)) {
    return ask(call, Sort::Tensor, tensor, sizes && count, [&](const Object& object) {
        const Sizes& own = choose(object);
        std::copy(own.begin(), own.end(), *sizes = new int64_t[*count = own.size()]);
    });
}

aclnnStatus askCount(const Call& call, Sort sort, const void* handle, uint64_t* count) {
    return ask(call, sort, handle, count, [&](const Object& object) {
        *count = object.operand.values ? object.operand.elements() : object.members.size();
    });
}

}  // namespace
}  // namespace ascbuild::aclnn

using namespace ascbuild::aclnn;

// The configuration only turns on the debugging of CANN's own kernels.
aclnnStatus aclnnInit(const char*) { return OK; }
aclnnStatus aclnnFinalize() { return OK; }

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType, const int64_t* stride,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                           void* tensorData) {
    Object object;
    const bool isMade = describe({__func__}, object, viewDims, viewDimsNum, dataType, stride, offset, format,
                                 storageDims, storageDimsNum, tensorData);
    return isMade ? objects.add<aclTensor>(Sort::Tensor, std::move(object)) : nullptr;
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                          const int64_t* stride, int64_t offset, aclFormat format, const int64_t* storageDims,
                          uint64_t storageDimsNum, void* tensorDataAddr) {
    const ascbuild::aclnn::Call call{__func__};
    const auto object = objects.find(call, Sort::Tensor, tensor, "tensor");
    if (!object) {
        return statusFor(tensor);
    }
    const bool isMade = describe(call, *object, viewDims, viewDimsNum, dataType, stride, offset, format, storageDims,
                                 storageDimsNum, tensorDataAddr);
    return isMade ? OK : kNullArgument;
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
    return hasValues({__func__}, value, 1) ? objects.add<aclScalar>(Sort::Scalar, onHost(value, dataType, {}))
                                           : nullptr;
}

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
    return makeArray<aclIntArray>({__func__}, Sort::IntArray, value, size, ACL_INT64);
}

aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
    return makeArray<aclFloatArray>({__func__}, Sort::FloatArray, value, size, ACL_FLOAT);
}

aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
    return makeArray<aclBoolArray>({__func__}, Sort::BoolArray, value, size, ACL_BOOL);
}

aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
    return makeList<aclTensorList>({__func__}, Sort::TensorList, value, size);
}

aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
    return makeList<aclScalarList>({__func__}, Sort::ScalarList, value, size);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy({__func__}, Sort::Tensor, tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy({__func__}, Sort::Scalar, scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy({__func__}, Sort::IntArray, array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return destroy({__func__}, Sort::FloatArray, array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return destroy({__func__}, Sort::BoolArray, array); }
aclnnStatus aclDestroyTensorList(const aclTensorList* array) { return destroy({__func__}, Sort::TensorList, array); }
aclnnStatus aclDestroyScalarList(const aclScalarList* array) { return destroy({__func__}, Sort::ScalarList, array); }

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
    return askSizes({__func__}, tensor, viewDims, viewDimsNum,
                    [](const Object& one) -> const Sizes& { return one.operand.shape; });
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* storageDimsNum) {
    return askSizes({__func__}, tensor, storageDims, storageDimsNum,
                    [](const Object& one) -> const Sizes& { return one.storageShape; });
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue, uint64_t* stridesNum) {
    return askSizes({__func__}, tensor, stridesValue, stridesNum,
                    [](const Object& one) -> const Sizes& { return one.operand.strides; });
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
    return ask({__func__}, Sort::Tensor, tensor, offset, [=](const Object& one) { *offset = one.operand.offset; });
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
    return ask({__func__}, Sort::Tensor, tensor, format,
               [=](const Object& one) { *format = static_cast<aclFormat>(one.operand.format); });
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
    return ask({__func__}, Sort::Tensor, tensor, dataType,
               [=](const Object& one) { *dataType = static_cast<aclDataType>(one.operand.type); });
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
    return ask({__func__}, Sort::Tensor, tensor, addr, [=](const Object& one) { *addr = one.operand.storage; });
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
    return ask({__func__}, Sort::Tensor, tensor, true,
               [=](Object& one) { one.operand.storage = static_cast<uint8_t*>(addr); });
}

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) {
    return askCount({__func__}, Sort::IntArray, array, size);
}

aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) {
    return askCount({__func__}, Sort::FloatArray, array, size);
}

aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) {
    return askCount({__func__}, Sort::BoolArray, array, size);
}

aclnnStatus aclGetTensorListSize(const aclTensorList* tensorList, uint64_t* size) {
    return askCount({__func__}, Sort::TensorList, tensorList, size);
}

aclnnStatus aclGetScalarListSize(const aclScalarList* scalarList, uint64_t* size) {
    return askCount({__func__}, Sort::ScalarList, scalarList, size);
}
