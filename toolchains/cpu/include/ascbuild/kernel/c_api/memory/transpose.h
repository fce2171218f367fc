// Transposes of sixteen blocks of UB, and the registers that hold their addresses.
#pragma once

#include <ascbuild/kernel/c_api/call.h>

namespace ascbuild::c_api {

// A transpose names the first of the two registers that hold its sixteen addresses.
struct AddressRegisters {
    static constexpr int kCount = 8, kAddressesEach = 8;

    bool hasPair(ub_addr8_t first) const { return (areSet >> first & 3) == 3; }
    uint64_t* operator[](ub_addr8_t name) { return addresses + name * kAddressesEach; }

    uint64_t addresses[kCount * kAddressesEach] = {};
    uint32_t areSet = 0;
};

template <class Word>
void transposeBlocks(ub_addr8_t dst, ub_addr8_t src, const AscendC::TransDataTo5HDParams& params, Site site) {
    AddressRegisters& registers = coreState<AddressRegisters>();
    ASCBUILD_CONSTRAINTS(asc_transto5hd, memory)
    classic::transposeBlocks<Word>(registers[dst], registers[src], params, site);
}

namespace exported {

template <class T>
void asc_set_va_reg(ub_addr8_t name, T* const* blocks) {
    AddressRegisters& registers = coreState<AddressRegisters>();
    __builtin_memcpy(registers[name], blocks, AddressRegisters::kAddressesEach * sizeof *blocks);
    registers.areSet |= 1 << name;
}

#define ASCBUILD_TRANSPOSING \
    ub_addr8_t dst, ub_addr8_t src, classic::GivenNumber repeat, Fitted<uint16_t> dstStride, Fitted<uint16_t> srcStride
ASCBUILD_C_WITH_SYNC(asc_transto5hd_b8, (class Word = uint8_t),
                     (ASCBUILD_TRANSPOSING, bool dstHighHalf, bool srcHighHalf),
                     c_api::transposeBlocks<Word>(dst, src, {dstHighHalf, srcHighHalf, repeat, dstStride, srcStride},
                                                  site))
ASCBUILD_C_WITH_SYNC(asc_transto5hd_b16, (class Word = uint16_t), (ASCBUILD_TRANSPOSING),
                     c_api::transposeBlocks<Word>(dst, src, {false, false, repeat, dstStride, srcStride}, site))
ASCBUILD_C_WITH_SYNC(asc_transto5hd_b32, (class Word = uint32_t), (ASCBUILD_TRANSPOSING),
                     c_api::transposeBlocks<Word>(dst, src, {false, false, repeat, dstStride, srcStride}, site))
#undef ASCBUILD_TRANSPOSING

ASCBUILD_C_WITH_SYNC(asc_transpose, (class T), (T * dst, T* src),
                     ASCBUILD_CONSTRAINTS(asc_transpose, memory) const Tensors at;
                     AscendC::Transpose(at(dst), at(src), site))

}  // namespace exported
}  // namespace ascbuild::c_api
