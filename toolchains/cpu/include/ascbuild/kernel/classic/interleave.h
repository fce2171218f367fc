// Interleave and DeInterleave on tensors, which only ascend950 has.
#pragma once

#include <ascbuild/kernel/tensor.h>

namespace ascbuild::classic {

inline void requireEven(int32_t count, Site site) {
    if (count < 0 || count % 2 != 0) {
        fault("bad-argument", site, "the element count is %d, but must be even", count);
    }
}

// The first `count` elements of a tensor, announced as a vector call's source or destination.
template <class T>
const T* vectorSource(const AscendC::LocalTensor<T>& tensor, uint64_t count, Site site) {
    return readUb(aligned(tensor.data(), site), count, Pipe::Vector, site);
}

template <class T>
T* vectorDestination(const AscendC::LocalTensor<T>& tensor, uint64_t count, Site site) {
    return writeUb(aligned(tensor.data(), site), count, Pipe::Vector, site);
}

}  // namespace ascbuild::classic

#if __NPU_ARCH__ == 3510
namespace AscendC {

template <class T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::classic;
    requireEven(count, site);
    const T* const in[] = {vectorSource(src0, count, site), vectorSource(src1, count, site)};
    T* const out[] = {vectorDestination(dst0, count, site), vectorDestination(dst1, count, site)};
    for (int32_t i = 0; i < 2 * count; ++i) {
        out[i >= count][i < count ? i : i - count] = in[i % 2][i / 2];
    }
}

template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                  const LocalTensor<T>& src1, int32_t count, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::classic;
    requireEven(count, site);
    const T* const in[] = {vectorSource(src0, count, site), vectorSource(src1, count, site)};
    T* const out[] = {vectorDestination(dst0, count, site), vectorDestination(dst1, count, site)};
    for (int32_t i = 0; i < 2 * count; ++i) {
        out[i % 2][i / 2] = in[i >= count][i < count ? i : i - count];
    }
}

template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t count,
                  ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::classic;
    requireEven(count, site);
    const T* const in = vectorSource(src, count, site);
    T* const out[] = {vectorDestination(dst0, count / 2, site), vectorDestination(dst1, count / 2, site)};
    for (int32_t i = 0; i < count; ++i) {
        out[i % 2][i / 2] = in[i];
    }
}

}  // namespace AscendC
#endif
