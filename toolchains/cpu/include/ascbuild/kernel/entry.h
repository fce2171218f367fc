// What an entry function uses to learn its tiling key and read its tiling data.
#pragma once

#include <ascbuild/kernel/kernel_type.h>
#include <ascbuild/kernel/memory.h>
#include <ascbuild/kernel/special_types.h>
#include <ascbuild/kernel/tensor_ids.h>

template <int id>
struct TypeFromId {
    using type = void;
};
#define ASCBUILD_TYPE_ID(id, Type)       \
    template <>                          \
    struct TypeFromId<ASCBUILD_IDS id> { \
        using type = Type;               \
    };
ASCBUILD_TYPE_ID(DT_FLOAT, float)
ASCBUILD_TYPE_ID(DT_FLOAT16, half)
ASCBUILD_TYPE_ID(DT_BF16, bfloat16_t)
ASCBUILD_TYPE_ID(DT_DOUBLE, double)
ASCBUILD_TYPE_ID(DT_BOOL, bool)
ASCBUILD_TYPE_ID(DT_INT8, int8_t)
ASCBUILD_TYPE_ID(DT_INT16, int16_t)
ASCBUILD_TYPE_ID(DT_INT32, int32_t)
ASCBUILD_TYPE_ID(DT_INT64, int64_t)
ASCBUILD_TYPE_ID(DT_UINT8, uint8_t)
ASCBUILD_TYPE_ID(DT_UINT16, uint16_t)
ASCBUILD_TYPE_ID(DT_UINT32, uint32_t)
ASCBUILD_TYPE_ID(DT_UINT64, uint64_t)
ASCBUILD_TYPE_ID(DT_INT4, int4b_t)
#if __NPU_ARCH__ == 3510
ASCBUILD_TYPE_ID(DT_COMPLEX32, complex32)
ASCBUILD_TYPE_ID(DT_COMPLEX64, complex64)
ASCBUILD_TYPE_ID(DT_HIFLOAT8, hifloat8_t)
ASCBUILD_TYPE_ID(DT_FLOAT8_E5M2, fp8_e5m2_t)
ASCBUILD_TYPE_ID(DT_FLOAT8_E4M3FN, fp8_e4m3fn_t)
ASCBUILD_TYPE_ID(DT_FLOAT8_E8M0, fp8_e8m0_t)
ASCBUILD_TYPE_ID(DT_FLOAT4_E2M1, fp4x2_e2m1_t)
ASCBUILD_TYPE_ID(DT_FLOAT4_E1M2, fp4x2_e1m2_t)
#endif

namespace ascbuild {

template <class T>
T loadTiling(const void* address, Site site = Site::here()) {
    T tiling;
    __builtin_memcpy(static_cast<void*>(&tiling), readGlobal(static_cast<const T*>(address), 1, Pipe::Scalar, site),
                     sizeof(T));
    return tiling;
}

// The toolkit takes a pointer to tiling data, and the example in its manual gives the member itself.
template <class T>
const void* startOf(T* const& pointer) {
    return pointer;
}
template <class T>
const void* startOf(const T& member) {
    return &member;
}

template <class... Keys>
constexpr bool isAnyKey(uint64_t key, Keys... keys) {
    return ((key == static_cast<uint64_t>(keys)) || ...);
}

}  // namespace ascbuild

// The compiler's own copy from tiling data to the stack.
inline void copy_data_align64(uint8_t* dst, const uint8_t* src, uint64_t bytes,
                              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    __builtin_memcpy(dst, isInUb(src) ? readUb(src, bytes, Pipe::Scalar, site) : src, bytes);
}

// The wrapper names the registered struct ASCBUILD_TILING_STRUCT, and defines TILING_KEY_VAR where the source uses it.
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(ASCBUILD_TILING_STRUCT, name, address)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, address) Struct name = ::ascbuild::loadTiling<Struct>(address);
#define GET_TILING_DATA_MEMBER(Struct, member, name, address)                                                \
    auto name = ::ascbuild::loadTiling<decltype(Struct::member)>(reinterpret_cast<const uint8_t*>(address) + \
                                                                 __builtin_offsetof(Struct, member));
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, address) Struct* name = (Struct*)(address);
#define COPY_TILING_WITH_STRUCT(Struct, source, name) const Struct* name = (const Struct*)::ascbuild::startOf(source);
#define COPY_TILING_WITH_ARRAY(Element, count, source, name) \
    const Element(*name)[count] = (const Element(*)[count])::ascbuild::startOf(source);
#define __tiling_data_ptr__

#ifdef ASCBUILD_READER
#include <ascbuild/reader/entry.h>
#else
#ifdef TILING_KEY_VAR
#define ASCBUILD_TILING_KEY TILING_KEY_VAR
#else
#define ASCBUILD_TILING_KEY ::ascbuild::running->tilingKey
#endif
#define TILING_KEY_LIST(...) ::ascbuild::isAnyKey(ASCBUILD_TILING_KEY, __VA_ARGS__)
#define TILING_KEY_IS(key) (TILING_KEY_LIST(key))
// The source reader has already taken these declarations, and the wrapper acts on them.
#define REGISTER_TILING_DEFAULT(...)
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define ENABLE_DETERMINISTIC()
#define KERNEL_TASK_TYPE_DEFAULT(type) KERNEL_TASK_TYPE(::ascbuild::kAnyKey, type)
#ifdef ASCBUILD_INTERPRETED
#define KERNEL_TASK_TYPE(key, type)
#else
#define KERNEL_TASK_TYPE(key, type) static_assert(::ascbuild::declareType<key, type>());
#endif
#endif
