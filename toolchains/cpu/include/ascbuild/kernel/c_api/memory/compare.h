// Comparisons of operands in UB, which give a bit for each element, and selection by the compare register.
#pragma once

#include <ascbuild/kernel/c_api/memory/vector_call.h>

namespace ascbuild::c_api {

using AscendC::CMPMODE;

// Bits in UB cover whole repeats, whatever the mask.
template <class T>
classic::Lanes comparedLanes(int64_t repeats) {
    return classic::Lanes::first(classic::widthOf<T>(), repeats * classic::widthOf<T>());
}

// One repeat. A lane that the mask leaves out keeps its bit.
template <class T>
void compareInRegister(const VectorCall& call, CMPMODE mode, T* src0, T* src1) {
    const auto lanes = classic::Lanes::inRegister(classic::widthOf<T>(), 1);
    const classic::Operand sources[] = {call.operand(1, src0), call.operand(2, src1)};
    classic::Vector values[2];
    for (int i = 0; i < 2 && lanes.repeats() != 0; ++i) {
        classic::announce(sources[i], lanes, Use::Read, call.site);
        classic::move(sources[i], lanes, 0, Use::Read, &values[i], call.site);
    }
    classic::CompareRegister& result = classic::compareRegister();
    result.isSet = true;
    for (uint32_t lane = 0; lane < lanes.width; ++lane) {
        if (lanes.has(0, lane)) {
            const bool holds = compare(mode, values[0].as<T>()[lane], values[1].as<T>()[lane]);
            result.bits.bytes[lane / 8] ^= (holds != result.bits.get(lane)) << lane % 8;
        }
    }
}

// Every repeat uses the same bits.
template <class T>
void select(const VectorCall& call, T* dst, T* src0, T* src1) {
    const classic::Operand operands[] = {call.operand(0, dst), call.operand(1, src0), call.operand(2, src1)};
    const Compute choose = [](const void* bits, void* const* vectors, uint32_t count) {
        for (uint32_t lane = 0; lane < count; ++lane) {
            const bool first = static_cast<const classic::RepeatBits*>(bits)->get(lane % classic::widthOf<T>());
            static_cast<T*>(vectors[0])[lane] = static_cast<const T*>(vectors[first ? 1 : 2])[lane];
        }
    };
    classic::execute(call.lanes(classic::widthOf<T>()), operands, 3, choose, &classic::compareRegister().bits,
                     call.site);
}

namespace exported {

#define ASCBUILD_COMPARISONS(page, suffix, syncs, MODE)                                                            \
    ASCBUILD_C_REPEATED(page##suffix, syncs, BINARY, (class T), (T * src0, T * src1),                              \
                        ASCBUILD_CONSTRAINTS(page, register)                                                       \
                            c_api::compareInRegister(call, CMPMODE::MODE, src0, src1))                             \
    ASCBUILD_C_REPEATED(page##suffix, syncs, BINARY, (class T), (uint8_t* dst, T* src0, T* src1),                  \
                        ASCBUILD_CONSTRAINTS(page, memory)                                                         \
                            classic::compareVectors(comparedLanes<T>(repeat), site, CMPMODE::MODE, dst,            \
                                                    call.operand(1, src0), call.operand(2, src1)))                 \
    ASCBUILD_C_REPEATED(page##_scalar##suffix, syncs, UNARY, (class T), (uint8_t* dst, T* src, NoDeduce<T> value), \
                        ASCBUILD_CONSTRAINTS(page##_scalar, memory) classic::compareWithScalar(                    \
                            comparedLanes<T>(repeat), site, CMPMODE::MODE, dst, call.operand(1, src), value, false))
#define ASCBUILD_COMPARISON(page, MODE) \
    ASCBUILD_COMPARISONS(page, , false, MODE) ASCBUILD_COMPARISONS(page, _sync, true, MODE)
ASCBUILD_COMPARISON(asc_eq, EQ)
ASCBUILD_COMPARISON(asc_ne, NE)
ASCBUILD_COMPARISON(asc_lt, LT)
ASCBUILD_COMPARISON(asc_le, LE)
ASCBUILD_COMPARISON(asc_gt, GT)
ASCBUILD_COMPARISON(asc_ge, GE)
#undef ASCBUILD_COMPARISON
#undef ASCBUILD_COMPARISONS

ASCBUILD_C_FORMS(asc_select, BINARY, (class T), (T * dst, T* src0, T* src1),
                 ASCBUILD_CONSTRAINTS(asc_select, memory) c_api::select(call, dst, src0, src1))

template <class Bits = classic::RepeatBits>
void asc_get_cmp_mask(void* dst, ASCBUILD_C_SITE) {
    const Call call("asc_get_cmp_mask", site);
    ASCBUILD_CONSTRAINTS(asc_get_cmp_mask, memory)
    *writeUb(aligned(static_cast<Bits*>(dst), site, sizeof(Bits)), 1, Pipe::Vector, site) =
        classic::compareRegister().bits;
}

template <class Bits = classic::RepeatBits>
void asc_set_cmp_mask(const void* src, ASCBUILD_C_SITE) {
    const Call call("asc_set_cmp_mask", site);
    classic::compareRegister() = {*peekUb(aligned(static_cast<const Bits*>(src), site, sizeof(Bits)), 1, site), true};
}

}  // namespace exported
}  // namespace ascbuild::c_api
