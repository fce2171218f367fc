// What the device compiler declares by itself. The functions are templates, so that the C library's own win a tie.
#pragma once

#include <ascbuild/kernel/classic/control.h>
#include <ascbuild/kernel/classic/rearrange.h>
#include <ascbuild/kernel/classic/tuple.h>
#include <ascbuild/kernel/core.h>

// Unlike GetBlockIdx, it is the same on both vector cores of an AI core.
inline int64_t get_block_idx() {
    return ascbuild::core().subBlocks == 1 ? AscendC::GetBlockIdx() : ascbuild::core().block;
}
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }

namespace ascbuild::classic {

// An object rather than a macro, so that a kernel's own variable of the same name hides it.
template <int64_t (*read)()>
struct BuiltinVariable {
    operator int64_t() const { return read(); }
};

}  // namespace ascbuild::classic

inline constexpr ascbuild::classic::BuiltinVariable<get_block_idx> block_idx;
inline constexpr ascbuild::classic::BuiltinVariable<get_block_num> block_num;

template <int = 0>
float sqrt(float value) {
    return __builtin_sqrtf(value);
}

#if __NPU_ARCH__ != 3510
// On ascend950 these come with SIMT.
template <int = 0>
float abs(float value) {
    return __builtin_fabsf(value);
}
template <int = 0>
int abs(int value) {
    return __builtin_abs(value);
}
template <int = 0>
long abs(long value) {
    return __builtin_labs(value);
}
#endif

inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<uint8_t>(high, low); }
inline int64_t get_rsvd_cnt() { return ascbuild::coreState<ascbuild::classic::KeptCount>().value; }

inline int64_t get_ctrl() { return ascbuild::classic::control().bits; }
template <int first = 0>
void set_ctrl(uint64_t bits, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::setControl<first, 63>(bits, site);
}

template <int = 0>
uint64_t sbitset0(uint64_t bits, int64_t position) {
    return bits & ~(uint64_t{1} << (position & 63));
}
template <int = 0>
uint64_t sbitset1(uint64_t bits, int64_t position) {
    return bits | uint64_t{1} << (position & 63);
}
