// Where a LocalTensor lies. The toolkit leaves that open, and kernels that manage memory themselves fill it in.
#pragma once

#include <ascbuild/kernel/memory.h>

namespace AscendC {
using TBufHandle = uint8_t*;
}

namespace ascbuild::classic {

// To a kernel it is an offset in the tensor's memory.
struct BufferAddress {
    constexpr BufferAddress() = default;
    BufferAddress(uint64_t offset) : pointer(reinterpret_cast<uint8_t*>(offset)) {}
    BufferAddress(uint8_t* address, const Extent& buffer)
        : pointer(address), begin(buffer.begin), bytes(buffer.bytes) {}

    operator uint32_t() const {
        const Space space = spaceOf(pointer);
        return space == Space::Global ? reinterpret_cast<uint64_t>(pointer) : offsetIn(space, pointer);
    }
    BufferAddress& operator+=(int64_t step) {
        pointer += step;
        return *this;
    }
    BufferAddress& operator-=(int64_t step) { return *this += -step; }

    // The kernel may give the number before the position. So while there is no `begin`, `pointer` is only that number.
    uint8_t* pointer = nullptr;
    uint8_t* begin = nullptr;
    uint32_t bytes = 0;
};

struct BufferHandle {
    constexpr BufferHandle(const Allotment* allotment = nullptr) : allotment(allotment) {}
    template <class Byte, EnableIf<isSame<Byte, uint8_t>> = 0>
    BufferHandle(Byte* handle) : allotment(reinterpret_cast<const Allotment*>(handle)) {}

    operator AscendC::TBufHandle() const { return (AscendC::TBufHandle)allotment; }

    const Allotment* allotment;
};

}  // namespace ascbuild::classic
