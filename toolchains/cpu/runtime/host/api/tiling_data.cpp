// The tiling buffer, and the structs that are saved into it.
#include <algorithm>
#include <cstring>

#include <ascbuild/host/answer.h>
#include <ascbuild/host/context.h>
#include <ascbuild/host/math_util.h>
#include <ascbuild/host/tiling_data.h>

namespace {

void CheckTilingFits(size_t size, size_t capacity) {
    if (size > capacity) {
        ascbuild::host::Fault("its tiling data takes " + std::to_string(size) + " bytes, but the buffer holds " +
                              std::to_string(capacity));
    }
}

}  // namespace

namespace gert {

void TilingData::SetDataSize(size_t size) {
    CheckTilingFits(size, capacity_);
    size_ = size;
}

void* TilingData::Expand(size_t size) {
    CheckTilingFits(size, capacity_);
    SetDataSize(size_ + size);
    return static_cast<char*>(buffer_) + size_ - size;
}

}  // namespace gert

namespace optiling {

constexpr size_t kStructAlignment = 8;

// The words are never freed: a copy may outlive the original, and the program serves one request.
TilingDef::TilingDef(const char* className) : className_(className), words_(new std::vector<uint64_t>) {}

size_t TilingDef::GetDataSize() const { return Ops::Base::CeilAlign(std::max<size_t>(end_, 1), kStructAlignment); }

size_t TilingDef::PlaceField(size_t size, size_t alignment) {
    end_ = Ops::Base::CeilAlign(end_, alignment) + size;
    return end_ - size;
}

size_t TilingDef::PlaceStruct(const TilingDef& member) {
    const size_t offset = PlaceField(member.GetDataSize(), kStructAlignment);
    nested_.push_back({reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(this), offset});
    return offset;
}

void* TilingDef::FieldAt(size_t offset) const {
    words_->resize(GetDataSize() / sizeof(uint64_t));
    return static_cast<char*>(external_ ? external_ : words_->data()) + offset;
}

TilingDef& TilingDef::Member(const Nested& nested) const {
    return *reinterpret_cast<TilingDef*>(reinterpret_cast<intptr_t>(this) + nested.distance);
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
    CheckTilingFits(GetDataSize(), capacity);
    std::memmove(buffer, FieldAt(0), GetDataSize());
    for (const Nested& nested : nested_) {
        Member(nested).SaveToBuffer(static_cast<char*>(buffer) + nested.offset, capacity - nested.offset);
    }
}

void TilingDef::SetDataPtr(void* buffer) {
    external_ = buffer;
    for (const Nested& nested : nested_) {
        Member(nested).SetDataPtr(buffer ? static_cast<char*>(buffer) + nested.offset : nullptr);
    }
}

}  // namespace optiling
