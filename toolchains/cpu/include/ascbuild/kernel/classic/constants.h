// The sizes and strides that kernels refer to by name.
#pragma once

#include <ascbuild/common/block_sizes.h>
#include <ascbuild/kernel/memory.h>

namespace ascbuild::classic {

#if __NPU_ARCH__ == 3510
constexpr bool kIs950 = true;
#else
constexpr bool kIs950 = false;
#endif
#if __NPU_ARCH__ == 3002
constexpr bool kIs310b = true;
#else
constexpr bool kIs310b = false;
#endif
#if __NPU_ARCH__ == 2002
constexpr bool kIs310p = true;
#else
constexpr bool kIs310p = false;
#endif
constexpr bool kIs910 = !kIs950 && !kIs310b && !kIs310p;
constexpr bool kHasCubeCores = kIs910 || kIs950;

}  // namespace ascbuild::classic

namespace AscendC {

// The types matter: they decide how a kernel's own arithmetic is promoted.
constexpr int32_t ONE_REPEAT_BYTE_SIZE = ascbuild::kVectorBytes;
constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr uint8_t HALF_FACTOR = 2;
constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr uint8_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B8_DATA_NUM_PER_REPEAT = 256;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint8_t NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr uint32_t BRCB_MAX_REPEAT_SIZE = BRCB_BROADCAST_NUMBER * MAX_REPEAT_TIMES;
constexpr uint16_t TWO_BLK_SIZE = 2 * ONE_BLK_SIZE;
constexpr uint32_t HALF_REPEAT_SIZE = 128, ONE_REPEAT_HALF_SIZE = 128, MAX_REPEAT_HALF_SIZE = 128 * MAX_REPEAT_TIMES;
constexpr uint32_t FLOAT_REPEAT_SIZE = 64, ONE_REPEAT_FLOAT_SIZE = 64, MAX_REPEAT_FLOAT_SIZE = 64 * MAX_REPEAT_TIMES;
constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64;
constexpr int32_t DEFAULT_REDUCE_DST_REP_STRIDE = 1, VREDUCE_PER_REP_OUTPUT = 2;
constexpr int32_t MIN_BLOCK_COUNT = 1, MAX_BLOCK_COUNT = 4095, MAX_BLOCK_LEN = 65535, MAX_16BITS_STRIDE = 65535;
constexpr uint16_t UINT12_MAX = 4095, UINT15_MAX = 32767;
constexpr uint16_t AIV_CORE_NUM = ascbuild::classic::kIs950 ? 72 : 50;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint64_t FULL_MASK = ~uint64_t{0};
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

constexpr uint32_t TOTAL_UB_SIZE = (ascbuild::classic::kIs910 ? 192 : ascbuild::classic::kIs310p ? 256 : 248) * 1024;
#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - (ascbuild::classic::kIs910 ? 128 : 0);
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024, TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = (ascbuild::classic::kIs910 ? 128 : 256) * 1024;
#endif
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = (ascbuild::classic::kIs910 || ascbuild::classic::kIs310b ? 184 : 248) * 1024;
constexpr uint32_t TMP_UB_OFFSET = (ascbuild::classic::kIs910 ? 184 : 248) * 1024, TMP_UB_SIZE = 8 * 1024;

constexpr uint32_t F32_INF = 0x7F800000;
constexpr uint32_t F32_NEG_INF = 0xFF800000;
constexpr uint32_t F32_NAN = 0x7FC00000;

// Only where the toolkit has them: elsewhere they would clash with a kernel's own.
#if __NPU_ARCH__ == 3510 || __NPU_ARCH__ == 3002
constexpr uint32_t VECTOR_REG_WIDTH = ascbuild::kVectorBytes;
#endif
#if __NPU_ARCH__ == 3510
constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
constexpr uint32_t ONE_BLOCK_SIZE = ascbuild::kBlockBytes;
constexpr int32_t B64_DATA_NUM_PER_REPEAT = 32;
#endif

constexpr int16_t GetDataBlockSizeInBytes() { return ascbuild::kBlockBytes; }
// Older SoCs answer zero to these three.
constexpr uint32_t GetVecLen() { return ascbuild::classic::kIs950 ? ascbuild::kVectorBytes : 0; }
constexpr uint32_t GetUBSizeInBytes() { return ascbuild::classic::kIs950 ? TOTAL_UB_SIZE : 0; }
inline uint32_t GetRuntimeUBSize() { return ascbuild::classic::kIs950 ? ascbuild::running->ubBytes : 0; }

}  // namespace AscendC

constexpr uint64_t ASC_UB_SIZE = AscendC::TOTAL_UB_SIZE - (ascbuild::classic::kIs910 ? 256 : 0);
