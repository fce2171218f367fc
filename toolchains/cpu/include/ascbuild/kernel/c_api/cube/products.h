// Matrix products, and copying them out of L0C.
#pragma once

#include <ascbuild/kernel/c_api/cube/copies.h>

enum class QuantMode_post { NoConv };

namespace ascbuild::c_api {

// `u` lacks what the other parameters give. `asksMore` stands for the steps that follow quantisation.
template <class To, class Sum>
void unload(cube::Unloading u, uint64_t mode, uint8_t relu, bool asksMore, Site site) {
    if (asksMore || relu > 1) {
        unsupported("a copy out of L0C with more than quantisation and plain ReLU", site);
    }
    u.layout = cube::layoutFor(u.to, u.layout);
    u.dstStride = kIs950 ? u.dstStride : cube::strideInElements<To>(u.layout, u.dstStride);
    u.mode = static_cast<QuantMode_t>(mode);
    u.relu = relu != 0;
    cube::unload<To, Sum>(u, site);
}

constexpr cube::CO2Layout layoutOf(bool isNd, bool isDn) {
    return isDn ? cube::CO2Layout::COLUMN_MAJOR : isNd ? cube::CO2Layout::ROW_MAJOR : cube::CO2Layout::NZ;
}

namespace exported {

#define ASCBUILD_C_MMAD(name, weights)                                                                         \
    ASCBUILD_C_WITH_SYNC(name, (class C, class A, class B),                                                    \
                         (C * c, const A* a, const B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, \
                          bool option, bool startsFromBias, bool startsFromZero),                              \
                         cube::multiplyAt(cube::Weights::weights, c, a, b,                                     \
                                          {m, n, k, unitFlag, startsFromBias, startsFromZero}, option, site))
ASCBUILD_C_MMAD(asc_mmad, Plain)
ASCBUILD_C_LEFT_OUT(asc_mmad, 13, "with offsets")

#if __NPU_ARCH__ == 3510
ASCBUILD_C_MMAD(asc_mmad_mx, Scaled)

#define ASCBUILD_C_UNLOAD(name, to, own, sharing, subBlock)                                                            \
    ASCBUILD_C_WITH_SYNC(                                                                                              \
        name, (class To, class Sum),                                                                                   \
        (To * dst, const Sum* src, uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride,                     \
         ASCBUILD_C_LIST own, uint8_t clips, uint8_t unitFlag, uint64_t mode, uint8_t relu, bool splits, bool isNd,    \
         uint64_t laterMode, uint8_t laterRelu, bool laterClips, uint8_t operation, bool dequantizes, bool pads,       \
         bool broadcasts, bool isDn),                                                                                  \
        unload<To, Sum>(                                                                                               \
            {to, bytesAt(dst), bytesAt(src), layoutOf(isNd, isDn), m, n, srcStride, dstStride, NoQuant, false, splits, \
             unitFlag, sharing, subBlock},                                                                             \
            mode, relu,                                                                                                \
            clips || laterMode || laterRelu || laterClips || operation || dequantizes || pads || broadcasts, site))
ASCBUILD_C_UNLOAD(asc_copy_l0c2gm, Space::Global, (CacheHint<asc_store_l2_cache_mode>), 0, 0)
ASCBUILD_C_UNLOAD(asc_copy_l0c2l1, Space::L1, (CacheHint<asc_store_l2_cache_mode>), 0, 0)
ASCBUILD_C_UNLOAD(asc_copy_l0c2ub, Space::Ub, (uint8_t sharing, bool subBlock), sharing, subBlock)

inline void asc_set_l0c2gm_channel_para(uint64_t config) {
    coreState<cube::FixpipeRegisters>().srcRowStride = config >> 48;
}
#else
ASCBUILD_C_WITH_SYNC(asc_mmad_sparse, (int = 0),
                     (int32_t* c, const int8_t* a, const int8_t* b, uint16_t m, uint16_t k, uint16_t n,
                      uint8_t unitFlag, bool startsFromBias, bool startsFromZero),
                     cube::multiplyAt(cube::Weights::Sparse, c, a, b,
                                      {m, n, k, unitFlag, startsFromBias, startsFromZero}, false, site))

#define ASCBUILD_C_UNLOAD(name, to)                                                                                 \
    ASCBUILD_C_WITH_SYNC(name, (class To, class Sum),                                                               \
                         (To * dst, const Sum* src, uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride, \
                          uint8_t unitFlag, uint64_t mode, uint8_t relu, bool splits, bool isNd),                   \
                         unload<To, Sum>({to, bytesAt(dst), bytesAt(src), layoutOf(isNd, false), m, n, srcStride,   \
                                          dstStride, NoQuant, false, splits, unitFlag},                             \
                                         mode, relu, false, site))
ASCBUILD_C_UNLOAD(asc_copy_l0c2gm, Space::Global)
ASCBUILD_C_UNLOAD(asc_copy_l0c2l1, Space::L1)

inline void asc_set_l0c_copy_params(uint16_t matrices, uint16_t srcStride, uint16_t dstStride) {
    AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride);
}
#endif
ASCBUILD_C_LEFT_OUT(asc_copy_l0c2l1, 18, "with steps after quantisation")
#undef ASCBUILD_C_UNLOAD
#undef ASCBUILD_C_MMAD

inline void asc_set_l0c2gm_nz2nd(uint64_t matrices, uint64_t srcStride, uint64_t dstStride) {
    AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride);
}
inline void asc_set_l0c_copy_prequant(uint64_t parameter) { AscendC::SetFixpipePreQuantFlag(parameter); }
// The parameters' address counts 128 bytes. ReLU's is for a mode that a copy refuses.
inline void asc_set_l0c2gm_config(uint64_t, uint64_t parameters, bool clearsUnitFlags) {
    cube::configureFixpipe(cube::addressIn(Space::Fixpipe, parameters * 128), clearsUnitFlags);
}

inline void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
inline void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
inline void asc_enable_hf32_trans(uint32_t mode) { AscendC::SetHF32TransMode(mode != 0); }
inline void asc_set_mmad_direction_m() { AscendC::SetMMColumnMajor(); }
inline void asc_set_mmad_direction_n() { AscendC::SetMMRowMajor(); }

}  // namespace exported

}  // namespace ascbuild::c_api
