// BEGIN_TILING_DATA_DEF structs. Their bytes equal the kernel's `struct alignas(8)` with the same fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include <ascbuild/host/securec.h>
#include <ascbuild/host/types.h>

namespace optiling {

class TilingDef {
public:
    size_t GetDataSize() const;
    const char* GetTilingClassName() const { return className_; }
    void SaveToBuffer(void* buffer, size_t capacity) const;
    // From now on the fields live in `buffer`, so that they need no saving.
    void SetDataPtr(void* buffer);

protected:
    explicit TilingDef(const char* className);
    // Each field's initializer calls one of these, so offsets follow declaration order.
    size_t PlaceField(size_t size, size_t alignment);
    size_t PlaceStruct(const TilingDef& member);
    void* FieldAt(size_t offset) const;

private:
    struct Nested {
        // From `this`, so that a copy finds its own members.
        ptrdiff_t distance;
        size_t offset;
    };

    TilingDef& Member(const Nested& nested) const;

    const char* className_;
    size_t end_ = 0;
    // As in the toolkit, a copy shares the fields of the original; tiling code fills a struct through a copy of it.
    std::vector<uint64_t>* words_;
    std::vector<Nested> nested_;
    void* external_ = nullptr;
};

}  // namespace optiling

#define BEGIN_TILING_DATA_DEF(Name)              \
    class Name : public ::optiling::TilingDef {  \
    public:                                      \
        Name() : ::optiling::TilingDef(#Name) {} \
        explicit Name(void* buffer) : Name() { SetDataPtr(buffer); }

#define TILING_DATA_FIELD_DEF(Type, name)                                                \
    void set_##name(Type value) { *static_cast<Type*>(FieldAt(name##Offset_)) = value; } \
    Type get_##name() const { return *static_cast<Type*>(FieldAt(name##Offset_)); }      \
    size_t name##Offset_ = PlaceField(sizeof(Type), alignof(Type));

#define TILING_DATA_FIELD_DEF_ARR(Type, length, name)                                                    \
    void set_##name(const Type* values) { std::memmove(get_##name(), values, sizeof(Type) * (length)); } \
    Type* get_##name() const { return static_cast<Type*>(FieldAt(name##Offset_)); }                      \
    size_t name##Offset_ = PlaceField(sizeof(Type) * (length), alignof(Type));

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
    Type name;                                   \
    size_t name##Offset_ = PlaceStruct(name);

// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on

// The build reads this from the source, to choose the kernel's struct.
#define REGISTER_TILING_DATA_CLASS(type, Name) \
    static_assert(sizeof(Name) >= sizeof(::optiling::TilingDef), #Name " must come from BEGIN_TILING_DATA_DEF");
