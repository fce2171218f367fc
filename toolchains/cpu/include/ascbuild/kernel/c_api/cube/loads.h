// Loads of fractals into L0A and L0B.
#pragma once

#include <ascbuild/kernel/c_api/cube/copies.h>

namespace ascbuild::c_api {

template <class T>
cube::Load loadOf(Space to, T* dst, Space from, const T* src, Site site) {
    return {to, bytesAt(dst), from, bytesAt(src), cube::kBits<T>, site};
}

namespace exported {

#if __NPU_ARCH__ == 3510
#define ASCBUILD_C_RECTANGLE(name, to, transposes)                                                      \
    ASCBUILD_C_WITH_SYNC(                                                                               \
        name, (class T),                                                                                \
        (T * dst, const T* src, uint16_t firstRow, uint16_t firstColumn, uint8_t rows, uint8_t columns, \
         int16_t srcStride, uint16_t dstStride),                                                        \
        cube::loadRectangle(loadOf(to, dst, Space::L1, src, site),                                      \
                            {firstRow, firstColumn, rows, columns, srcStride, dstStride, transposes, 0}))
// The scales' address is a sixteenth of their matrix's.
#define ASCBUILD_C_LOADS(name, to)                                                                                    \
    ASCBUILD_C_RECTANGLE(name, to, false)                                                                             \
    ASCBUILD_C_RECTANGLE(name##_transpose, to, true)                                                                  \
    ASCBUILD_C_WITH_SYNC(name##_mx, (int = 0),                                                                        \
                         (uint64_t dst, const fp8_e8m0_t* src, uint16_t firstRow, uint16_t firstColumn, uint8_t rows, \
                          uint8_t columns, uint16_t srcStride, uint16_t dstStride),                                   \
                         cube::loadScales(to, cube::addressIn(to, dst* cube::Scales::kShare), bytesAt(src),           \
                                          {firstRow, firstColumn, rows, columns, srcStride, dstStride}, site))
ASCBUILD_C_WITH_SYNC(asc_copy_l12l0b_trans, (class T),
                     (T * dst, const T* src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap,
                      uint16_t dstPartGap, uint16_t srcPartGap),
                     cube::loadSquares(loadOf(Space::L0B, dst, Space::L1, src, site),
                                       {first, repeats, srcStride, dstGap, dstPartGap, srcPartGap}, 1))
#else
#define ASCBUILD_C_SERIES(name, to, from)                                                         \
    ASCBUILD_C_WITH_SYNC(                                                                         \
        name, (class T, EnableIf<!isSame<T, void>> = 0),                                          \
        (T * dst, T * src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap), \
        cube::loadSeries(loadOf(to, dst, from, src, site), {first, repeats, srcStride, 0, dstGap, false, 0}))
#define ASCBUILD_C_LOADS(name, to)                                                                                     \
    ASCBUILD_C_SERIES(name, to, Space::L1)                                                                             \
    ASCBUILD_C_WITH_SYNC(name##_trans, (class T),                                                                      \
                         (T * dst, const T* src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap, \
                          bool descends, uint16_t dstPartGap),                                                         \
                         cube::loadSquares(loadOf(to, dst, Space::L1, src, site),                                      \
                                           {first, repeats, srcStride, dstGap, dstPartGap, 0, descends},               \
                                           cube::Square(cube::kBits<T>).parts()))
ASCBUILD_C_SERIES(asc_copy_gm2l1, Space::L1, Space::Global)
ASCBUILD_C_SERIES(asc_copy_gm2l0a, Space::L0A, Space::Global)
ASCBUILD_C_SERIES(asc_copy_gm2l0b, Space::L0B, Space::Global)
ASCBUILD_C_WITH_SYNC(asc_copy_l12l0b_sparse, (int = 0),
                     (int8_t* dst, const int8_t* src, const void* indices, uint16_t first, uint8_t repeats),
                     cube::loadSparse(loadOf(Space::L0B, dst, Space::L1, src, site), bytesAt(indices), first, repeats))
#endif
ASCBUILD_C_LOADS(asc_copy_l12l0a, Space::L0A)
ASCBUILD_C_LOADS(asc_copy_l12l0b, Space::L0B)
ASCBUILD_C_LEFT_OUT(asc_copy_l12l0a, 17, "of an image")
ASCBUILD_C_LEFT_OUT(asc_copy_l12l0b, 17, "of an image")
#undef ASCBUILD_C_LOADS
#undef ASCBUILD_C_RECTANGLE
#undef ASCBUILD_C_SERIES

}  // namespace exported

}  // namespace ascbuild::c_api
