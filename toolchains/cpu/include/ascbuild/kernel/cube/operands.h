// Where the cube's operands lie, and the fractals that they are made of: 16 rows of one 32-byte block each.
#pragma once

#include <ascbuild/kernel/tensor.h>

namespace ascbuild::cube {

using classic::kIs950;

constexpr uint32_t kRows = 16;
constexpr uint32_t kFractalBytes = kRows * kBlockBytes;
// A row of a fractal of L0C has 16 sums.
constexpr uint32_t kSumRowBytes = kRows * 4;

template <class T>
inline constexpr uint32_t kBits = 8 * sizeof(T) >> classic::kPacking<T>;

// The elements in a row of a fractal.
constexpr uint32_t widthOf(uint32_t bits) { return 8 * kBlockBytes / bits; }

template <template <class> class Tensor, class T>
[[gnu::always_inline]] inline uint8_t* bytesOf(const Tensor<T>& tensor) {
    if constexpr (kBits<T> < 8) {
        return tensor.template ReinterpretCast<uint8_t>().data();
    } else {
        return (uint8_t*)tensor.data();
    }
}

// An address that is in no memory of the core is left for the access, which reports it as out of bounds.
inline void expectIn(Space space, const void* address, uint32_t alignment, const char* operand, Site site) {
    if (const Space actual = spaceOf(address); actual != space && actual != Space::Global) {
        fault("bad-argument", site, "%s lies in %s, and this call takes it in %s; give it that position", operand,
              nameOf(actual), nameOf(space));
    }
    if (space != Space::Global) {
        alignedIn(space, static_cast<const uint8_t*>(address), alignment, site);
    }
}

// A register holds an offset. Here, what a kernel makes from a pointer is the host's address.
inline uint8_t* addressIn(Space space, uint64_t number) {
    return number <= memoryBytes(space) ? memoryStart(space) + number : reinterpret_cast<uint8_t*>(number);
}

}  // namespace ascbuild::cube
