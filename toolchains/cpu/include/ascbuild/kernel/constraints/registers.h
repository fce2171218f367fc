// Generated from toolchains/cpu/constraints/registers.toml.
// clang-format off
#pragma once

#include <ascbuild/kernel/constraints.h>

#define ASCBUILD_RULE_registers_widths_0(call) static_assert(sizeof(T) <= 8, call ": T has 8, 16, 32 or 64 bits");
#define ASCBUILD_RULE_registers_barrier_0(call) static_assert(isBarrier(src, dst), call ": no barrier joins these two MemTypes; pair a store with a load or a store, at least one of them VEC_, or pair VEC_ALL with VEC_ALL or SCALAR_ALL");
#define ASCBUILD_RULE_registers_named_type_0(call) static_assert(names<T, E>, call ": the type that is named or pointed to must be the register's; cast the pointer or the register");
#define ASCBUILD_RULE_registers_zeroing_0(call) static_assert(mergeModeOf(mode) == MaskMergeMode::ZEROING, call ": it has only MaskMergeMode::ZEROING; to keep the other lanes, Select afterwards");
#define ASCBUILD_RULE_registers_either_merge_mode_0(call) static_assert(mergeModeOf(mode) != MaskMergeMode::UNKNOWN, call ": the MaskMergeMode is ZEROING or MERGING");
#define ASCBUILD_RULE_registers_floats_0(call) static_assert(isOneOf<E, half, float>, call ": it takes half or float; Cast first");
#define ASCBUILD_RULE_registers_all_floats_0(call) static_assert(isOneOf<E, half, bfloat16_t, float>, call ": it takes half, bfloat16_t or float; Cast first");
#define ASCBUILD_RULE_registers_signed_0(call) static_assert(isSignedInteger<E> || isOneOf<E, half, float>, call ": it takes half, float or a signed integer; cast the register");
#define ASCBUILD_RULE_registers_numbers_0(call) static_assert(isNumber<E>, call ": it takes half, bfloat16_t, float or an integer; Cast first");
#define ASCBUILD_RULE_registers_sums_0(call) static_assert(isNumber<E> || isComplex<E>, call ": it takes half, bfloat16_t, float, an integer or a complex number; Cast first");
#define ASCBUILD_RULE_registers_carries_0(call) static_assert(isOneOf<E, int32_t, uint32_t> && names<T, E>, call ": a carry needs int32_t or uint32_t operands");
#define ASCBUILD_RULE_registers_mull_0(call) static_assert(isOneOf<E, int32_t, uint32_t>, call ": it takes int32_t or uint32_t");
#define ASCBUILD_RULE_registers_mul_0(call) static_assert(isWideNumber<E> || isComplex<E>, call ": it takes numbers of 16 bits or more; Cast first");
#define ASCBUILD_RULE_registers_mul_add_0(call) static_assert(isWideNumber<E>, call ": it takes real numbers of 16 bits or more; Cast first");
#define ASCBUILD_RULE_registers_no_bfloat16_0(call) static_assert((isWideNumber<E> && !isSame<E, bfloat16_t>) || isComplex<E>, call ": it takes numbers of 16 bits or more, but not bfloat16_t; Cast first");
#define ASCBUILD_RULE_registers_algorithms_0(call) static_assert(hasAlgorithm<E>(mode), call ": the exact algorithms are for float, and the other one that keeps subnormals for half and float; use the default mode");
#define ASCBUILD_RULE_registers_relu_0(call) static_assert(isOneOf<E, half, float, int32_t, int64_t>, call ": it takes half, float, int32_t or int64_t; Cast first");
#define ASCBUILD_RULE_registers_abs_sub_0(call) static_assert(isOneOf<E, half, float, int64_t>, call ": it takes half, float or int64_t; use Sub and Abs");
#define ASCBUILD_RULE_registers_axpy_0(call) static_assert(isOneOf<E, half, float, int64_t, uint64_t>, call ": it takes half, float or a 64-bit integer; use Muls and Add");
#define ASCBUILD_RULE_registers_axpy_1(call) static_assert(isOneOf<U, half, float, int64_t, uint64_t>, call ": the scalar is a half, a float or a 64-bit integer; cast it to the register's type");
#define ASCBUILD_RULE_registers_scalars_0(call) static_assert(isNumber<U> || isComplex<U>, call ": a register cannot hold the scalar's type, such as double; cast it to the register's");
#define ASCBUILD_RULE_registers_slope_0(call) static_assert(isOneOf<U, half, float>, call ": the scalar is a half or a float; cast it to the register's type");
#define ASCBUILD_RULE_registers_logic_0(call) static_assert(isInteger<E>, call ": it takes bool or an integer; cast the registers, as in (RegTensor<uint32_t>&)x");
#define ASCBUILD_RULE_registers_not_0(call) static_assert(isNumber<E> && !isSame<E, bfloat16_t>, call ": it takes half, float or an integer; cast the registers, as in (RegTensor<uint16_t>&)x");
#define ASCBUILD_RULE_registers_shifted_0(call) static_assert(isNumber<E> && isInteger<E>, call ": it takes an integer; cast the registers");
#define ASCBUILD_RULE_registers_shifts_by_register_0(call) static_assert(isSignedInteger<F> && names<U, F>, call ": the counts are signed integers; cast their register");
#define ASCBUILD_RULE_registers_shifts_by_scalar_0(call) static_assert(isSame<U, int16_t>, call ": the count is an int16_t; cast it");
#define ASCBUILD_RULE_registers_shifts_by_scalar_1(call) ASCBUILD_REQUIRE((count >= 0), "bad-argument", call ": a shift by %ld is undefined; shift the other way", static_cast<long>(count))
#define ASCBUILD_RULE_registers_cast_0(call) static_assert(names<U, F>, call ": the second type that is named must be the source register's");
#define ASCBUILD_RULE_registers_cast_1(call) ASCBUILD_REQUIRE((converts<E, F>), "bad-argument", call ": no instruction converts between these two types; go through a third, such as half, float or int32_t")
#define ASCBUILD_RULE_registers_cast_2(call) static_assert(!converts<E, F> || trait.mrgMode != MaskMergeMode::UNKNOWN, call ": the CastTrait needs a MaskMergeMode; give it ZEROING");
#define ASCBUILD_RULE_registers_cast_3(call) static_assert(trait.mrgMode != MaskMergeMode::MERGING || trait.layoutMode <= RegLayout::ZERO, call ": MERGING goes only with RegLayout::ZERO or UNKNOWN; use ZEROING");
#define ASCBUILD_RULE_registers_cast_4(call) static_assert(hasLayout<S, V>(trait.layoutMode), call ": these two types have no such RegLayout; give ZERO or ONE where one is twice as wide, and up to THREE where four times");
#define ASCBUILD_RULE_registers_cast_5(call) ASCBUILD_REQUIRE((hasRounding<E, F>(trait.roundMode)), "bad-argument", call ": these two types have no such RoundMode; give CAST_RINT, or for hifloat8_t CAST_ROUND")
#define ASCBUILD_RULE_registers_truncate_0(call) static_assert(isPlainRounding(roundMode), call ": the RoundMode is CAST_RINT, CAST_ROUND, CAST_FLOOR, CAST_CEIL or CAST_TRUNC");
#define ASCBUILD_RULE_registers_fused_casts_0(call) static_assert(layout == RegLayout::ZERO || layout == RegLayout::ONE, call ": the RegLayout is ZERO or ONE");
#define ASCBUILD_RULE_registers_fused_casts_1(call) ASCBUILD_REQUIRE((isSame<E, F> || (areDistinct(dst, src0) && areDistinct(dst, src1))), "bad-argument", call ": a destination of another type may not be a source; give it a register of its own")
#define ASCBUILD_RULE_registers_exp_sub_0(call) static_assert(isSame<E, float> && isOneOf<F, half, float> && names<U, F>, call ": it takes half or float, and gives float");
#define ASCBUILD_RULE_registers_muls_cast_0(call) static_assert(isSame<E, half> && isSame<F, float> && isSame<Scalar, float> && names<U, F>, call ": it takes a register of floats and a float, and gives half");
#define ASCBUILD_RULE_registers_halves_0(call) ASCBUILD_REQUIRE((part == HighLowPart::LOWEST || S::REG_NUM + V::REG_NUM == 2), "bad-argument", call ": with RegTraitNumTwo the part is LOWEST; use single registers for the other")
#define ASCBUILD_RULE_registers_pack_0(call) static_assert(isUnsignedInteger<E> && isInteger<F> && sizeof(F) == 2 * sizeof(E) && names<U, F>, call ": it takes integers, and gives unsigned ones of half the width; cast the registers");
#define ASCBUILD_RULE_registers_unpack_0(call) static_assert(isInteger<E> && isInteger<F> && isSignedInteger<E> == isSignedInteger<F> && sizeof(E) == 2 * sizeof(F) && names<U, F>, call ": it takes integers, and gives ones of the same sign and twice the width; cast the registers");
#define ASCBUILD_RULE_registers_reduce_0(call) static_assert(isWideNumber<F> && !isSame<F, bfloat16_t> && names<U, F>, call ": it takes half, float or an integer of 16 bits or more; Cast first");
#define ASCBUILD_RULE_registers_reduce_1(call) static_assert(isSame<E, ascbuild::Conditional<type == ReduceType::SUM, SumOf<F>, F>>, call ": the result has the source's type, except that a sum of 16-bit integers has 32 bits");
#define ASCBUILD_RULE_registers_reduce_blocks_0(call) static_assert(isWideNumber<F> && !isSame<F, bfloat16_t> && sizeof(F) <= 4, call ": it takes half, float or an integer of 16 or 32 bits; Cast first");
#define ASCBUILD_RULE_registers_histograms_0(call) static_assert(isSame<E, uint16_t> && isSame<F, uint8_t> && names<T, F> && names<U, E>, call ": it counts uint8_t values in uint16_t; cast the registers");
#define ASCBUILD_RULE_registers_duplicate_0(call) static_assert(!isSame<E, double>, call ": no register holds double; use int64_t for its bits");
#define ASCBUILD_RULE_registers_move_0(call) static_assert(isNumber<E> || isSame<E, bool>, call ": it takes bool, half, bfloat16_t, float or an integer; cast the registers");
#define ASCBUILD_RULE_registers_move_1(call) static_assert(mode == MaskMergeMode::MERGING, call ": it has only MaskMergeMode::MERGING; to clear the other lanes, Select");
#define ASCBUILD_RULE_registers_interleaving_0(call) static_assert(sizeof(E) < 8 || U::REG_NUM == 2, call ": a 64-bit type needs RegTraitNumTwo");
#define ASCBUILD_RULE_registers_interleaving_1(call) ASCBUILD_REQUIRE((areDistinct(dst0, dst1)), "bad-argument", call ": the two destinations are one register; give each its own")
#define ASCBUILD_RULE_registers_interleaving_2(call) static_assert(sizeof(T) <= 4, call ": masks are for 8, 16 or 32 bits");
#define ASCBUILD_RULE_registers_squeeze_0(call) static_assert(isNumber<E> && !isSame<E, bfloat16_t> && sizeof(E) <= 4, call ": it takes half, float or an integer of up to 32 bits; cast the registers");
#define ASCBUILD_RULE_registers_squeeze_1(call) ASCBUILD_REQUIRE((!state.awaitsStore), "bad-argument", call ": with STORE_REG it must alternate with StoreUnAlign; store what the one before it kept")
#define ASCBUILD_RULE_registers_unsqueeze_0(call) static_assert(isNumber<E> && isInteger<E> && sizeof(E) <= 4, call ": it takes an integer of up to 32 bits");
#define ASCBUILD_RULE_registers_move_mask_0(call) static_assert(sizeof(T) == 2 || sizeof(T) == 4, call ": it takes a 16-bit or 32-bit type");
#define ASCBUILD_RULE_registers_mask_from_register_0(call) static_assert(sizeof(E) == 2 || sizeof(E) == 4, call ": it takes a 16-bit or 32-bit type");
#define ASCBUILD_RULE_registers_mask_from_register_1(call) static_assert(offset >= 0 && offset < 8 * sizeof(E), call ": the offset is below 16 for 16 bits, and below 32 for 32 bits");
#define ASCBUILD_RULE_registers_aligned_0(call) static_assert(names<T, E>, call ": the pointer's type must be the register's; cast the pointer or the register");
#define ASCBUILD_RULE_registers_aligned_1(call) static_assert(postMode == PostLiteral::POST_MODE_UPDATE, call ": this form has only POST_MODE_UPDATE; add the offset to the pointer");
#define ASCBUILD_RULE_registers_aligned_2(call) static_assert(U::REG_NUM == 1, call ": this form does not take RegTraitNumTwo; use the plain one");
#define ASCBUILD_RULE_registers_aligned_3(call) static_assert(U::REG_NUM == 1 || dist == decltype(dist)::DIST_NORM, call ": RegTraitNumTwo takes only DIST_NORM");
#define ASCBUILD_RULE_registers_aligned_4(call) static_assert(!isForPair(dist), call ": an interleaving mode needs two registers");
#define ASCBUILD_RULE_registers_aligned_5(call) static_assert(isForPair(dist), call ": two registers need an interleaving mode");
#define ASCBUILD_RULE_registers_aligned_6(call) static_assert(sizeof(E) <= 4, call ": DATA_BLOCK_COPY takes up to 32 bits; cast the pointer and the register");
#define ASCBUILD_RULE_registers_stored_masks_0(call) static_assert(dist != MaskDist::DIST_DS, call ": a mask is stored with DIST_NORM or DIST_PACK");
#define ASCBUILD_RULE_registers_load_0(call) static_assert(U::REG_NUM == 1, call ": it does not take RegTraitNumTwo; use LoadUnAlign with a stride");
#define ASCBUILD_RULE_registers_store_0(call) ASCBUILD_REQUIRE((count <= kLanes<U>), "bad-argument", call ": %ld elements are more than the %ld of a register; store them in several calls", static_cast<long>(count), static_cast<long>(kLanes<U>))
#define ASCBUILD_RULE_registers_unaligned_0(call) static_assert(names<T, E>, call ": the pointer's type must be the register's; cast the pointer or the register");
#define ASCBUILD_RULE_registers_unaligned_1(call) static_assert(postMode == PostLiteral::POST_MODE_UPDATE, call ": this form has only POST_MODE_UPDATE");
#define ASCBUILD_RULE_registers_unaligned_2(call) ASCBUILD_REQUIRE((U::REG_NUM == 1), "bad-argument", call ": this form does not take RegTraitNumTwo; use the one with a stride")
#define ASCBUILD_RULE_registers_store_unaligned_0(call) ASCBUILD_REQUIRE((state.awaitsStore), "bad-argument", call ": this form must alternate with Squeeze<T, GatherMaskMode::STORE_REG>; call that before each store")
#define ASCBUILD_RULE_registers_store_unaligned_1(call) ASCBUILD_REQUIRE((state.isCleared), "bad-argument", call ": this form stores at the offset in AR, which holds what an earlier kernel left; call ClearSpr<SpecialPurposeReg::AR>() first")
#define ASCBUILD_RULE_registers_store_unaligned_2(call) static_assert(sizeof(T) == 2 || sizeof(T) == 4, call ": a mask is stored for a 16-bit or 32-bit type");
#define ASCBUILD_RULE_registers_indexed_0(call) static_assert(indexes<F, E> && names<U, F>, call ": the indices are uint16_t for up to 16 bits, uint32_t for 32, and uint32_t or uint64_t for 64; cast their register");
#define ASCBUILD_RULE_registers_indexed_1(call) static_assert(sizeof(F) < 8 || V::REG_NUM >= S::REG_NUM, call ": uint64_t indices need RegTraitNumTwo if the data has it");
#define ASCBUILD_RULE_registers_gather_0(call) static_assert(sizeof(E) == larger<size_t>(sizeof(Item), 2) && names<T, E>, call ": the register's type is as wide as the pointer's, except that bytes go into 16 bits");
#define ASCBUILD_RULE_registers_gather_1(call) static_assert(sizeof(E) <= 4 && names<T, E>, call ": within a register it takes up to 32 bits");
#define ASCBUILD_RULE_registers_gather_2(call) static_assert(isUnsignedInteger<F> && sizeof(F) == sizeof(E) && names<U, F>, call ": within a register the indices are unsigned, and as wide as the data; cast their register");
#define ASCBUILD_RULE_registers_gather_blocks_0(call) static_assert(isSame<F, uint32_t>, call ": the offsets are uint32_t; cast their register");
#define ASCBUILD_RULE_registers_gather_blocks_1(call) static_assert(U::REG_NUM == 1, call ": it does not take RegTraitNumTwo");

#define ASCBUILD_CONSTRAINTS_Reg_CreateAddrReg_any ASCBUILD_RULE_registers_widths_0("Reg::CreateAddrReg")
#define ASCBUILD_CONSTRAINTS_Reg_CreateMask_any ASCBUILD_RULE_registers_widths_0("Reg::CreateMask")
#define ASCBUILD_CONSTRAINTS_Reg_UpdateMask_any ASCBUILD_RULE_registers_widths_0("Reg::UpdateMask")
#define ASCBUILD_CONSTRAINTS_Reg_LocalMemBar_any ASCBUILD_RULE_registers_barrier_0("Reg::LocalMemBar")
#define ASCBUILD_CONSTRAINTS_Reg_Abs_any ASCBUILD_RULE_registers_named_type_0("Reg::Abs") ASCBUILD_RULE_registers_zeroing_0("Reg::Abs") ASCBUILD_RULE_registers_signed_0("Reg::Abs")
#define ASCBUILD_CONSTRAINTS_Reg_AbsSub_any ASCBUILD_RULE_registers_named_type_0("Reg::AbsSub") ASCBUILD_RULE_registers_zeroing_0("Reg::AbsSub") ASCBUILD_RULE_registers_abs_sub_0("Reg::AbsSub")
#define ASCBUILD_CONSTRAINTS_Reg_Add_any ASCBUILD_RULE_registers_named_type_0("Reg::Add") ASCBUILD_RULE_registers_either_merge_mode_0("Reg::Add") ASCBUILD_RULE_registers_sums_0("Reg::Add")
#define ASCBUILD_CONSTRAINTS_Reg_Adds_any ASCBUILD_RULE_registers_named_type_0("Reg::Adds") ASCBUILD_RULE_registers_zeroing_0("Reg::Adds") ASCBUILD_RULE_registers_sums_0("Reg::Adds") ASCBUILD_RULE_registers_scalars_0("Reg::Adds")
#define ASCBUILD_CONSTRAINTS_Reg_And_any ASCBUILD_RULE_registers_named_type_0("Reg::And") ASCBUILD_RULE_registers_zeroing_0("Reg::And") ASCBUILD_RULE_registers_logic_0("Reg::And")
#define ASCBUILD_CONSTRAINTS_Reg_Arange_any ASCBUILD_RULE_registers_named_type_0("Reg::Arange") ASCBUILD_RULE_registers_signed_0("Reg::Arange")
#define ASCBUILD_CONSTRAINTS_Reg_Axpy_any ASCBUILD_RULE_registers_named_type_0("Reg::Axpy") ASCBUILD_RULE_registers_zeroing_0("Reg::Axpy") ASCBUILD_RULE_registers_axpy_0("Reg::Axpy") ASCBUILD_RULE_registers_axpy_1("Reg::Axpy")
#define ASCBUILD_CONSTRAINTS_Reg_Cast_any ASCBUILD_RULE_registers_named_type_0("Reg::Cast") ASCBUILD_RULE_registers_cast_0("Reg::Cast") ASCBUILD_RULE_registers_cast_1("Reg::Cast") ASCBUILD_RULE_registers_cast_2("Reg::Cast") ASCBUILD_RULE_registers_cast_3("Reg::Cast") ASCBUILD_RULE_registers_cast_4("Reg::Cast") ASCBUILD_RULE_registers_cast_5("Reg::Cast")
#define ASCBUILD_CONSTRAINTS_Reg_Compare_any ASCBUILD_RULE_registers_named_type_0("Reg::Compare") ASCBUILD_RULE_registers_numbers_0("Reg::Compare")
#define ASCBUILD_CONSTRAINTS_Reg_Compares_any ASCBUILD_RULE_registers_named_type_0("Reg::Compares") ASCBUILD_RULE_registers_numbers_0("Reg::Compares")
#define ASCBUILD_CONSTRAINTS_Reg_DeInterleave_any ASCBUILD_RULE_registers_named_type_0("Reg::DeInterleave") ASCBUILD_RULE_registers_interleaving_0("Reg::DeInterleave") ASCBUILD_RULE_registers_interleaving_1("Reg::DeInterleave")
#define ASCBUILD_CONSTRAINTS_Reg_Div_any ASCBUILD_RULE_registers_named_type_0("Reg::Div") ASCBUILD_RULE_registers_zeroing_0("Reg::Div") ASCBUILD_RULE_registers_no_bfloat16_0("Reg::Div") ASCBUILD_RULE_registers_algorithms_0("Reg::Div")
#define ASCBUILD_CONSTRAINTS_Reg_Duplicate_any ASCBUILD_RULE_registers_named_type_0("Reg::Duplicate") ASCBUILD_RULE_registers_duplicate_0("Reg::Duplicate")
#define ASCBUILD_CONSTRAINTS_Reg_Exp_any ASCBUILD_RULE_registers_named_type_0("Reg::Exp") ASCBUILD_RULE_registers_zeroing_0("Reg::Exp") ASCBUILD_RULE_registers_floats_0("Reg::Exp")
#define ASCBUILD_CONSTRAINTS_Reg_ExpSub_any ASCBUILD_RULE_registers_named_type_0("Reg::ExpSub") ASCBUILD_RULE_registers_zeroing_0("Reg::ExpSub") ASCBUILD_RULE_registers_fused_casts_0("Reg::ExpSub") ASCBUILD_RULE_registers_fused_casts_1("Reg::ExpSub") ASCBUILD_RULE_registers_exp_sub_0("Reg::ExpSub")
#define ASCBUILD_CONSTRAINTS_Reg_Interleave_any ASCBUILD_RULE_registers_named_type_0("Reg::Interleave") ASCBUILD_RULE_registers_interleaving_0("Reg::Interleave") ASCBUILD_RULE_registers_interleaving_1("Reg::Interleave")
#define ASCBUILD_CONSTRAINTS_Reg_LeakyRelu_any ASCBUILD_RULE_registers_named_type_0("Reg::LeakyRelu") ASCBUILD_RULE_registers_zeroing_0("Reg::LeakyRelu") ASCBUILD_RULE_registers_floats_0("Reg::LeakyRelu") ASCBUILD_RULE_registers_slope_0("Reg::LeakyRelu")
#define ASCBUILD_CONSTRAINTS_Reg_Ln_any ASCBUILD_RULE_registers_named_type_0("Reg::Ln") ASCBUILD_RULE_registers_zeroing_0("Reg::Ln") ASCBUILD_RULE_registers_floats_0("Reg::Ln")
#define ASCBUILD_CONSTRAINTS_Reg_Log_any ASCBUILD_RULE_registers_named_type_0("Reg::Log") ASCBUILD_RULE_registers_zeroing_0("Reg::Log") ASCBUILD_RULE_registers_floats_0("Reg::Log")
#define ASCBUILD_CONSTRAINTS_Reg_Log10_any ASCBUILD_RULE_registers_named_type_0("Reg::Log10") ASCBUILD_RULE_registers_zeroing_0("Reg::Log10") ASCBUILD_RULE_registers_floats_0("Reg::Log10")
#define ASCBUILD_CONSTRAINTS_Reg_Log2_any ASCBUILD_RULE_registers_named_type_0("Reg::Log2") ASCBUILD_RULE_registers_zeroing_0("Reg::Log2") ASCBUILD_RULE_registers_floats_0("Reg::Log2")
#define ASCBUILD_CONSTRAINTS_Reg_MaskGenWithRegTensor_any ASCBUILD_RULE_registers_named_type_0("Reg::MaskGenWithRegTensor") ASCBUILD_RULE_registers_mask_from_register_0("Reg::MaskGenWithRegTensor") ASCBUILD_RULE_registers_mask_from_register_1("Reg::MaskGenWithRegTensor")
#define ASCBUILD_CONSTRAINTS_Reg_Max_any ASCBUILD_RULE_registers_named_type_0("Reg::Max") ASCBUILD_RULE_registers_either_merge_mode_0("Reg::Max") ASCBUILD_RULE_registers_numbers_0("Reg::Max")
#define ASCBUILD_CONSTRAINTS_Reg_Maxs_any ASCBUILD_RULE_registers_named_type_0("Reg::Maxs") ASCBUILD_RULE_registers_zeroing_0("Reg::Maxs") ASCBUILD_RULE_registers_numbers_0("Reg::Maxs") ASCBUILD_RULE_registers_scalars_0("Reg::Maxs")
#define ASCBUILD_CONSTRAINTS_Reg_Min_any ASCBUILD_RULE_registers_named_type_0("Reg::Min") ASCBUILD_RULE_registers_either_merge_mode_0("Reg::Min") ASCBUILD_RULE_registers_numbers_0("Reg::Min")
#define ASCBUILD_CONSTRAINTS_Reg_Mins_any ASCBUILD_RULE_registers_named_type_0("Reg::Mins") ASCBUILD_RULE_registers_zeroing_0("Reg::Mins") ASCBUILD_RULE_registers_numbers_0("Reg::Mins") ASCBUILD_RULE_registers_scalars_0("Reg::Mins")
#define ASCBUILD_CONSTRAINTS_Reg_Move_any ASCBUILD_RULE_registers_named_type_0("Reg::Move") ASCBUILD_RULE_registers_move_0("Reg::Move")
#define ASCBUILD_CONSTRAINTS_Reg_Mul_any ASCBUILD_RULE_registers_named_type_0("Reg::Mul") ASCBUILD_RULE_registers_zeroing_0("Reg::Mul") ASCBUILD_RULE_registers_mul_0("Reg::Mul")
#define ASCBUILD_CONSTRAINTS_Reg_MulAddDst_any ASCBUILD_RULE_registers_named_type_0("Reg::MulAddDst") ASCBUILD_RULE_registers_zeroing_0("Reg::MulAddDst") ASCBUILD_RULE_registers_mul_add_0("Reg::MulAddDst")
#define ASCBUILD_CONSTRAINTS_Reg_MulDstAdd_any ASCBUILD_RULE_registers_named_type_0("Reg::MulDstAdd") ASCBUILD_RULE_registers_zeroing_0("Reg::MulDstAdd") ASCBUILD_RULE_registers_all_floats_0("Reg::MulDstAdd")
#define ASCBUILD_CONSTRAINTS_Reg_Mull_any ASCBUILD_RULE_registers_named_type_0("Reg::Mull") ASCBUILD_RULE_registers_mull_0("Reg::Mull")
#define ASCBUILD_CONSTRAINTS_Reg_Muls_any ASCBUILD_RULE_registers_named_type_0("Reg::Muls") ASCBUILD_RULE_registers_zeroing_0("Reg::Muls") ASCBUILD_RULE_registers_no_bfloat16_0("Reg::Muls") ASCBUILD_RULE_registers_scalars_0("Reg::Muls")
#define ASCBUILD_CONSTRAINTS_Reg_MulsCast_any ASCBUILD_RULE_registers_named_type_0("Reg::MulsCast") ASCBUILD_RULE_registers_fused_casts_0("Reg::MulsCast") ASCBUILD_RULE_registers_fused_casts_1("Reg::MulsCast") ASCBUILD_RULE_registers_muls_cast_0("Reg::MulsCast")
#define ASCBUILD_CONSTRAINTS_Reg_Neg_any ASCBUILD_RULE_registers_named_type_0("Reg::Neg") ASCBUILD_RULE_registers_zeroing_0("Reg::Neg") ASCBUILD_RULE_registers_signed_0("Reg::Neg")
#define ASCBUILD_CONSTRAINTS_Reg_Not_any ASCBUILD_RULE_registers_named_type_0("Reg::Not") ASCBUILD_RULE_registers_zeroing_0("Reg::Not") ASCBUILD_RULE_registers_not_0("Reg::Not")
#define ASCBUILD_CONSTRAINTS_Reg_Or_any ASCBUILD_RULE_registers_named_type_0("Reg::Or") ASCBUILD_RULE_registers_zeroing_0("Reg::Or") ASCBUILD_RULE_registers_logic_0("Reg::Or")
#define ASCBUILD_CONSTRAINTS_Reg_Pack_any ASCBUILD_RULE_registers_named_type_0("Reg::Pack") ASCBUILD_RULE_registers_halves_0("Reg::Pack") ASCBUILD_RULE_registers_pack_0("Reg::Pack")
#define ASCBUILD_CONSTRAINTS_Reg_PairReduceElem_any ASCBUILD_RULE_registers_named_type_0("Reg::PairReduceElem") ASCBUILD_RULE_registers_zeroing_0("Reg::PairReduceElem") ASCBUILD_RULE_registers_floats_0("Reg::PairReduceElem")
#define ASCBUILD_CONSTRAINTS_Reg_Prelu_any ASCBUILD_RULE_registers_named_type_0("Reg::Prelu") ASCBUILD_RULE_registers_zeroing_0("Reg::Prelu") ASCBUILD_RULE_registers_floats_0("Reg::Prelu")
#define ASCBUILD_CONSTRAINTS_Reg_Reduce_any ASCBUILD_RULE_registers_named_type_0("Reg::Reduce") ASCBUILD_RULE_registers_zeroing_0("Reg::Reduce") ASCBUILD_RULE_registers_reduce_0("Reg::Reduce") ASCBUILD_RULE_registers_reduce_1("Reg::Reduce")
#define ASCBUILD_CONSTRAINTS_Reg_ReduceDataBlock_any ASCBUILD_RULE_registers_named_type_0("Reg::ReduceDataBlock") ASCBUILD_RULE_registers_zeroing_0("Reg::ReduceDataBlock") ASCBUILD_RULE_registers_reduce_blocks_0("Reg::ReduceDataBlock")
#define ASCBUILD_CONSTRAINTS_Reg_Relu_any ASCBUILD_RULE_registers_named_type_0("Reg::Relu") ASCBUILD_RULE_registers_zeroing_0("Reg::Relu") ASCBUILD_RULE_registers_relu_0("Reg::Relu")
#define ASCBUILD_CONSTRAINTS_Reg_Select_any ASCBUILD_RULE_registers_named_type_0("Reg::Select")
#define ASCBUILD_CONSTRAINTS_Reg_ShiftLeft_any ASCBUILD_RULE_registers_named_type_0("Reg::ShiftLeft") ASCBUILD_RULE_registers_zeroing_0("Reg::ShiftLeft") ASCBUILD_RULE_registers_shifted_0("Reg::ShiftLeft") ASCBUILD_RULE_registers_shifts_by_register_0("Reg::ShiftLeft")
#define ASCBUILD_CONSTRAINTS_Reg_ShiftLefts_any ASCBUILD_RULE_registers_named_type_0("Reg::ShiftLefts") ASCBUILD_RULE_registers_zeroing_0("Reg::ShiftLefts") ASCBUILD_RULE_registers_shifted_0("Reg::ShiftLefts") ASCBUILD_RULE_registers_shifts_by_scalar_0("Reg::ShiftLefts") ASCBUILD_RULE_registers_shifts_by_scalar_1("Reg::ShiftLefts")
#define ASCBUILD_CONSTRAINTS_Reg_ShiftRight_any ASCBUILD_RULE_registers_named_type_0("Reg::ShiftRight") ASCBUILD_RULE_registers_zeroing_0("Reg::ShiftRight") ASCBUILD_RULE_registers_shifted_0("Reg::ShiftRight") ASCBUILD_RULE_registers_shifts_by_register_0("Reg::ShiftRight")
#define ASCBUILD_CONSTRAINTS_Reg_ShiftRights_any ASCBUILD_RULE_registers_named_type_0("Reg::ShiftRights") ASCBUILD_RULE_registers_zeroing_0("Reg::ShiftRights") ASCBUILD_RULE_registers_shifted_0("Reg::ShiftRights") ASCBUILD_RULE_registers_shifts_by_scalar_0("Reg::ShiftRights") ASCBUILD_RULE_registers_shifts_by_scalar_1("Reg::ShiftRights")
#define ASCBUILD_CONSTRAINTS_Reg_Sqrt_any ASCBUILD_RULE_registers_named_type_0("Reg::Sqrt") ASCBUILD_RULE_registers_zeroing_0("Reg::Sqrt") ASCBUILD_RULE_registers_floats_0("Reg::Sqrt") ASCBUILD_RULE_registers_algorithms_0("Reg::Sqrt")
#define ASCBUILD_CONSTRAINTS_Reg_Squeeze_any ASCBUILD_RULE_registers_named_type_0("Reg::Squeeze") ASCBUILD_RULE_registers_squeeze_0("Reg::Squeeze")
#define ASCBUILD_CONSTRAINTS_Reg_Sub_any ASCBUILD_RULE_registers_named_type_0("Reg::Sub") ASCBUILD_RULE_registers_zeroing_0("Reg::Sub") ASCBUILD_RULE_registers_sums_0("Reg::Sub")
#define ASCBUILD_CONSTRAINTS_Reg_UnPack_any ASCBUILD_RULE_registers_named_type_0("Reg::UnPack") ASCBUILD_RULE_registers_halves_0("Reg::UnPack") ASCBUILD_RULE_registers_unpack_0("Reg::UnPack")
#define ASCBUILD_CONSTRAINTS_Reg_Unsqueeze_any ASCBUILD_RULE_registers_named_type_0("Reg::Unsqueeze") ASCBUILD_RULE_registers_unsqueeze_0("Reg::Unsqueeze")
#define ASCBUILD_CONSTRAINTS_Reg_Xor_any ASCBUILD_RULE_registers_named_type_0("Reg::Xor") ASCBUILD_RULE_registers_zeroing_0("Reg::Xor") ASCBUILD_RULE_registers_logic_0("Reg::Xor")
#define ASCBUILD_CONSTRAINTS_Reg_Load_any ASCBUILD_RULE_registers_named_type_0("Reg::Load") ASCBUILD_RULE_registers_load_0("Reg::Load")
#define ASCBUILD_CONSTRAINTS_Reg_Store_any ASCBUILD_RULE_registers_named_type_0("Reg::Store") ASCBUILD_RULE_registers_store_0("Reg::Store")
#define ASCBUILD_CONSTRAINTS_Reg_GatherB_any ASCBUILD_RULE_registers_named_type_0("Reg::GatherB") ASCBUILD_RULE_registers_gather_blocks_0("Reg::GatherB") ASCBUILD_RULE_registers_gather_blocks_1("Reg::GatherB")
#define ASCBUILD_CONSTRAINTS_Reg_Scatter_any ASCBUILD_RULE_registers_named_type_0("Reg::Scatter")
#define ASCBUILD_CONSTRAINTS_Reg_Truncate_any ASCBUILD_RULE_registers_zeroing_0("Reg::Truncate") ASCBUILD_RULE_registers_all_floats_0("Reg::Truncate") ASCBUILD_RULE_registers_truncate_0("Reg::Truncate")
#define ASCBUILD_CONSTRAINTS_Reg_Add_carrying ASCBUILD_RULE_registers_carries_0("Reg::Add")
#define ASCBUILD_CONSTRAINTS_Reg_AddC_carrying ASCBUILD_RULE_registers_carries_0("Reg::AddC")
#define ASCBUILD_CONSTRAINTS_Reg_Sub_carrying ASCBUILD_RULE_registers_carries_0("Reg::Sub")
#define ASCBUILD_CONSTRAINTS_Reg_SubC_carrying ASCBUILD_RULE_registers_carries_0("Reg::SubC")
#define ASCBUILD_CONSTRAINTS_Reg_Histograms_any ASCBUILD_RULE_registers_histograms_0("Reg::Histograms")
#define ASCBUILD_CONSTRAINTS_Reg_Move_masked ASCBUILD_RULE_registers_move_1("Reg::Move")
#define ASCBUILD_CONSTRAINTS_Reg_Interleave_masks ASCBUILD_RULE_registers_interleaving_2("Reg::Interleave")
#define ASCBUILD_CONSTRAINTS_Reg_DeInterleave_masks ASCBUILD_RULE_registers_interleaving_2("Reg::DeInterleave")
#define ASCBUILD_CONSTRAINTS_Reg_Squeeze_storing ASCBUILD_RULE_registers_squeeze_1("Reg::Squeeze")
#define ASCBUILD_CONSTRAINTS_Reg_MoveMask_any ASCBUILD_RULE_registers_move_mask_0("Reg::MoveMask")
#define ASCBUILD_CONSTRAINTS_Reg_LoadAlign_single ASCBUILD_RULE_registers_aligned_0("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_3("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_4("Reg::LoadAlign")
#define ASCBUILD_CONSTRAINTS_Reg_LoadAlign_stepped ASCBUILD_RULE_registers_aligned_0("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_1("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_3("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_4("Reg::LoadAlign")
#define ASCBUILD_CONSTRAINTS_Reg_LoadAlign_offset ASCBUILD_RULE_registers_aligned_0("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_2("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_4("Reg::LoadAlign")
#define ASCBUILD_CONSTRAINTS_Reg_LoadAlign_pair ASCBUILD_RULE_registers_aligned_0("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_2("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_5("Reg::LoadAlign")
#define ASCBUILD_CONSTRAINTS_Reg_LoadAlign_blocks ASCBUILD_RULE_registers_aligned_0("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_2("Reg::LoadAlign") ASCBUILD_RULE_registers_aligned_6("Reg::LoadAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreAlign_single ASCBUILD_RULE_registers_aligned_0("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_3("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_4("Reg::StoreAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreAlign_stepped ASCBUILD_RULE_registers_aligned_0("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_1("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_3("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_4("Reg::StoreAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreAlign_offset ASCBUILD_RULE_registers_aligned_0("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_2("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_4("Reg::StoreAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreAlign_pair ASCBUILD_RULE_registers_aligned_0("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_2("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_5("Reg::StoreAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreAlign_blocks ASCBUILD_RULE_registers_aligned_0("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_2("Reg::StoreAlign") ASCBUILD_RULE_registers_aligned_6("Reg::StoreAlign")
#define ASCBUILD_CONSTRAINTS_Reg_LoadAlign_updating ASCBUILD_RULE_registers_aligned_1("Reg::LoadAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreAlign_updating ASCBUILD_RULE_registers_aligned_1("Reg::StoreAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreAlign_mask ASCBUILD_RULE_registers_stored_masks_0("Reg::StoreAlign")
#define ASCBUILD_CONSTRAINTS_Reg_LoadUnAlign_single ASCBUILD_RULE_registers_unaligned_0("Reg::LoadUnAlign") ASCBUILD_RULE_registers_unaligned_2("Reg::LoadUnAlign")
#define ASCBUILD_CONSTRAINTS_Reg_LoadUnAlign_stepped ASCBUILD_RULE_registers_unaligned_0("Reg::LoadUnAlign") ASCBUILD_RULE_registers_unaligned_1("Reg::LoadUnAlign")
#define ASCBUILD_CONSTRAINTS_Reg_LoadUnAlign_offset ASCBUILD_RULE_registers_unaligned_0("Reg::LoadUnAlign") ASCBUILD_RULE_registers_unaligned_2("Reg::LoadUnAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreUnAlign_single ASCBUILD_RULE_registers_unaligned_0("Reg::StoreUnAlign") ASCBUILD_RULE_registers_unaligned_2("Reg::StoreUnAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreUnAlign_stepped ASCBUILD_RULE_registers_unaligned_0("Reg::StoreUnAlign") ASCBUILD_RULE_registers_unaligned_1("Reg::StoreUnAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreUnAlign_offset ASCBUILD_RULE_registers_unaligned_0("Reg::StoreUnAlign") ASCBUILD_RULE_registers_unaligned_2("Reg::StoreUnAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreUnAlign_squeezed ASCBUILD_RULE_registers_store_unaligned_0("Reg::StoreUnAlign") ASCBUILD_RULE_registers_store_unaligned_1("Reg::StoreUnAlign")
#define ASCBUILD_CONSTRAINTS_Reg_StoreUnAlign_mask ASCBUILD_RULE_registers_store_unaligned_2("Reg::StoreUnAlign")
#define ASCBUILD_CONSTRAINTS_Reg_Gather_indexed ASCBUILD_RULE_registers_indexed_0("Reg::Gather") ASCBUILD_RULE_registers_indexed_1("Reg::Gather")
#define ASCBUILD_CONSTRAINTS_Reg_Scatter_indexed ASCBUILD_RULE_registers_indexed_0("Reg::Scatter") ASCBUILD_RULE_registers_indexed_1("Reg::Scatter")
#define ASCBUILD_CONSTRAINTS_Reg_Gather_memory ASCBUILD_RULE_registers_gather_0("Reg::Gather")
#define ASCBUILD_CONSTRAINTS_Reg_Gather_lanes ASCBUILD_RULE_registers_gather_1("Reg::Gather") ASCBUILD_RULE_registers_gather_2("Reg::Gather")
