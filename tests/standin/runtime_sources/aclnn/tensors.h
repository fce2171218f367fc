// The handles of aclnn. None is ever freed, so that a stale one is always recognised.
#pragma once

#include <ascbuild/common/types.h>

#include "../../headers/opdev.h"
#include "../device.h"

namespace standin {

struct Refusal {
    int code;
    std::string message;
};

inline void require(bool condition, int code, const std::string& message) {
    if (!condition) {
        throw Refusal{code, message};
    }
}

template <class Body>
aclnnStatus refusing(const char* call, Body body) {
    try {
        STANDIN_TRY(begin(call));
        body();
        return ACLNN_SUCCESS;
    } catch (const Refusal& refusal) {
        return fail(refusal.code, "EZ1001: %s", refusal.message.c_str());
    } catch (const std::exception& error) {
        return fail(561000, "EZ9999: %s", error.what());
    }
}

inline int64_t liveHandles = 0;

template <class T>
T* issue(const char* kind, T* handle) {
    ++liveHandles;
    return static_cast<T*>(remember(kind, handle));
}

template <class T>
const T* live(const char* kind, const T* handle) {
    require(handle, ACLNN_ERR_PARAM_NULLPTR, std::string("the ") + kind + " is null");
    require(!check(kind, handle), ACLNN_ERR_PARAM_INVALID, std::string("this is no ") + kind + ", or a spent one");
    return handle;
}

inline void retire(const char* kind, const void* handle) {
    forget(kind, const_cast<void*>(live(kind, handle)));
    --liveHandles;
}

inline int64_t bytesOf(const aclTensor& tensor) {
    return ge::GetSizeInBytes(tensor.shape.GetShapeSize(), tensor.dtype);
}

inline aclTensor onHost(const void* values, op::Shape shape, op::DataType dtype) {
    aclTensor tensor{shape, dtype};
    tensor.hostBytes = std::make_shared<std::string>(static_cast<const char*>(values), bytesOf(tensor));
    return tensor;
}

// Calls `use` with a value of the dtype's C++ type.
template <class Use>
void withType(op::DataType dtype, Use use) {
    // clang-format off
    switch (dtype) {
        case ge::DT_FLOAT: return use(float());
        case ge::DT_DOUBLE: return use(double());
        case ge::DT_FLOAT16: return use(half());
        case ge::DT_BF16: return use(bfloat16_t());
        case ge::DT_BOOL: return use(bool());
        case ge::DT_INT8: return use(int8_t());
        case ge::DT_UINT8: return use(uint8_t());
        case ge::DT_INT16: return use(int16_t());
        case ge::DT_UINT16: return use(uint16_t());
        case ge::DT_INT32: return use(int32_t());
        case ge::DT_UINT32: return use(uint32_t());
        case ge::DT_INT64: return use(int64_t());
        case ge::DT_UINT64: return use(uint64_t());
        default: throw Refusal{ACLNN_ERR_PARAM_INVALID, "no number has dtype " + std::to_string(dtype)};
    }
    // clang-format on
}

// A `long double` holds every one of them.
template <class T>
using Widened = std::conditional_t<std::is_class_v<T>, float, long double>;

inline long double numberAt(const aclTensor& tensor, size_t index) {
    long double number;
    withType(tensor.dtype, [&](auto zero) {
        number =
            static_cast<Widened<decltype(zero)>>(reinterpret_cast<decltype(zero)*>(tensor.hostBytes->data())[index]);
    });
    return number;
}

inline std::string encoded(long double number, op::DataType dtype) {
    std::string bytes;
    withType(dtype, [&](auto value) {
        value = static_cast<decltype(value)>(static_cast<Widened<decltype(value)>>(number));
        bytes.assign(reinterpret_cast<char*>(&value), sizeof value);
    });
    return bytes;
}

template <class Array>
Array* createArray(const char* call, const char* kind, const void* values, uint64_t size, op::DataType dtype) {
    const bool fails = begin(call) || (size && !values);
    return fails ? nullptr : issue(kind, new Array{onHost(size ? values : "", {static_cast<int64_t>(size)}, dtype)});
}

template <class List, class Member>
List* createList(const char* call, const char* kind, const char* memberKind, const Member* const* values, size_t size) {
    List* list = nullptr;
    refusing(call, [&] {
        std::for_each(values, values + size, [&](const Member* member) { live(memberKind, member); });
        list = issue(kind, new List{{values, values + size}});
    });
    return list;
}

// As in CANN, its members go with it.
template <class List>
aclnnStatus destroyList(const char* call, const char* kind, const char* memberKind, const List* list) {
    return refusing(call, [&] {
        retire(kind, list);
        std::for_each(list->begin(), list->end(), [&](const void* member) { retire(memberKind, member); });
    });
}

}  // namespace standin

float aclScalar::ToFloat() const { return standin::numberAt(value, 0); }

standin::Attribute::Attribute(const aclTensor* array)
    : address(new gert::ContinuousVector((new std::string(*array->hostBytes))->data(), array->shape[0])) {}

extern "C" {
using namespace standin;

int64_t standin_live_handles() { return liveHandles; }

aclTensor* aclCreateTensor(const int64_t* sizes, uint64_t rank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storageSizes, uint64_t storageRank,
                           void* data) {
    aclTensor* created = nullptr;
    refusing(__func__, [&] {
        require((sizes || !rank) && (storageSizes || !storageRank), ACLNN_ERR_PARAM_NULLPTR, "a shape is null");
        aclTensor tensor{{}, static_cast<op::DataType>(dtype), static_cast<op::Format>(format)};
        int64_t last = offset, room = 1, dense = 1;
        bool isStrided = false;
        std::for_each(sizes, sizes + rank, [&](int64_t size) { tensor.shape.AppendDim(size); });
        std::for_each(storageSizes, storageSizes + storageRank, [&](int64_t size) { room *= size; });
        for (size_t axis = rank; axis--; dense *= sizes[axis]) {
            require(sizes[axis] >= 0, ACLNN_ERR_PARAM_INVALID, "a size is negative");
            isStrided |= strides && sizes[axis] > 1 && strides[axis] != dense;
            last += (sizes[axis] - 1) * (strides ? strides[axis] : dense);
        }
        require(tensor.IsEmpty() || !storageRank || last < room, ACLNN_ERR_PARAM_INVALID,
                "the view leaves its storage");
        if (isStrided && !tensor.IsEmpty()) {
            tensor.strides.assign(strides, strides + rank);
        }
        tensor.address = static_cast<char*>(data) + ge::GetSizeInBytes(offset, tensor.dtype);
        created = issue("aclTensor", new aclTensor(tensor));
    });
    return created;
}

aclScalar* aclCreateScalar(void* value, aclDataType dtype) {
    const bool fails = begin(__func__) || !value;
    return fails ? nullptr : issue("aclScalar", new aclScalar{onHost(value, {}, static_cast<op::DataType>(dtype))});
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t size) {
    return createArray<aclIntArray>(__func__, "int_array", values, size, ge::DT_INT64);
}

aclFloatArray* aclCreateFloatArray(const float* values, uint64_t size) {
    return createArray<aclFloatArray>(__func__, "float_array", values, size, ge::DT_FLOAT);
}

aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t size) {
    return createArray<aclBoolArray>(__func__, "bool_array", values, size, ge::DT_BOOL);
}

aclTensorList* aclCreateTensorList(const aclTensor* const* values, uint64_t size) {
    return createList<aclTensorList>(__func__, "aclTensorList", "aclTensor", values, size);
}

aclScalarList* aclCreateScalarList(const aclScalar* const* values, uint64_t size) {
    return createList<aclScalarList>(__func__, "aclScalarList", "aclScalar", values, size);
}

#define STANDIN_DESTROYS(Type, kind)                              \
    aclnnStatus aclDestroy##Type(const acl##Type* handle) {       \
        return refusing(__func__, [&] { retire(kind, handle); }); \
    }
STANDIN_DESTROYS(Tensor, "aclTensor")
STANDIN_DESTROYS(Scalar, "aclScalar")
STANDIN_DESTROYS(IntArray, "int_array")
STANDIN_DESTROYS(FloatArray, "float_array")
STANDIN_DESTROYS(BoolArray, "bool_array")

aclnnStatus aclDestroyTensorList(const aclTensorList* list) {
    return destroyList(__func__, "aclTensorList", "aclTensor", list);
}

aclnnStatus aclDestroyScalarList(const aclScalarList* list) {
    return destroyList(__func__, "aclScalarList", "aclScalar", list);
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** sizes, uint64_t* rank) {
    return refusing(__func__, [&] {
        *rank = live("aclTensor", tensor)->shape.GetDimNum();
        std::copy_n(&tensor->shape[0], *rank, *sizes = new int64_t[*rank]);
    });
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dtype) {
    return refusing(__func__, [&] { *dtype = static_cast<aclDataType>(live("aclTensor", tensor)->dtype); });
}
}
