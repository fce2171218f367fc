// Generated from toolchains/cpu/constraints/c_api.toml.
// clang-format off
#pragma once

#include <ascbuild/kernel/constraints.h>

#define ASCBUILD_RULE_c_api_bursts_0(call) ASCBUILD_REQUIRE((0 <= bursts && bursts <= 4095), "bad-argument", call ": n_burst is %ld, and may be at most 4095; split the rows among more calls", static_cast<long>(bursts))
#define ASCBUILD_RULE_c_api_block_copies_0(call) ASCBUILD_REQUIRE((0 <= blocks && blocks <= 65535), "bad-argument", call ": len_burst is %ld, and may be at most 65535; it counts blocks of 32 bytes", static_cast<long>(blocks))
#define ASCBUILD_RULE_c_api_block_copies_1(call) ASCBUILD_REQUIRE((bursts <= 1 || static_cast<uint64_t>(srcGap | dstGap) <= 65535), "bad-argument", call ": the gaps are %ld and %ld; give them in blocks of 32 bytes, from 0 to 65535", static_cast<long>(srcGap), static_cast<long>(dstGap))
#define ASCBUILD_RULE_c_api_block_copies_2(call) ASCBUILD_REQUIRE((size % 32 == 0), "bad-argument", call ": %ld bytes are not a multiple of 32, and the rest would be left out; round the size up, or use an _align call", static_cast<long>(size))
#define ASCBUILD_RULE_c_api_byte_copies_0(call) static_assert(sizeof(T) <= 4, call ": it copies elements of 8, 16 or 32 bits; cast the pointers");
#define ASCBUILD_RULE_c_api_byte_copies_1(call) ASCBUILD_REQUIRE((0 <= bytes && bytes <= 2097151), "bad-argument", call ": a row has %ld bytes, and may have at most 2097151", static_cast<long>(bytes))
#define ASCBUILD_RULE_c_api_byte_copies_2(call) ASCBUILD_REQUIRE(((left | right) >= 0 && larger(left, right) * elementBytes <= 32), "bad-argument", call ": the padding is %ld and %ld elements, and each may have at most 32 bytes; fill the rest with a vector call", static_cast<long>(left), static_cast<long>(right))
#define ASCBUILD_RULE_c_api_strided_copies_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((rows.count <= 1 || isCompact || ubStride % 32 == 0), "bad-argument", call ": the stride in UB is %ld bytes; make it a multiple of 32, or equal to len_burst", static_cast<long>(ubStride)) }
#define ASCBUILD_RULE_c_api_strided_copies_1(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((rows.count <= 1 || (ubStride >= 0 && globalStride >> 40 == 0)), "bad-argument", call ": the strides are %ld in UB and %ld in global memory; give the bytes from one row's start to the next's, from 0 to 2^40 - 1", static_cast<long>(ubStride), static_cast<long>(globalStride)) }
#define ASCBUILD_RULE_c_api_narrow_copies_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((bytes <= 65535 && (bursts <= 1 || (srcStride | dstStride) <= 65535)), "bad-argument", call ": len_burst and the strides have 16 bits, which %ld, %ld or %ld does not fit; use the _align call", static_cast<long>(bytes), static_cast<long>(srcStride), static_cast<long>(dstStride)) }
#define ASCBUILD_RULE_c_api_pad_values_0(call) static_assert(isIn<T>(Words | Int8s), call ": it takes an integer of up to 32 bits, half, bfloat16_t or float; cast the value to the dtype of the copy");
#define ASCBUILD_RULE_c_api_loop_sizes_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE(((inner | outer) >> 21 == 0), "bad-argument", call ": the sizes are %ld and %ld; keep them below 2^21", static_cast<long>(inner), static_cast<long>(outer)) }
#define ASCBUILD_RULE_c_api_loop_strides_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((ubStride >> 21 == 0 && globalStride >> 40 == 0), "bad-argument", call ": the strides are %ld in UB and %ld in global memory; keep them below 2^21 and 2^40", static_cast<long>(ubStride), static_cast<long>(globalStride)) }
#define ASCBUILD_RULE_c_api_loop_strides_1(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((ubStride % 32 == 0), "bad-argument", call ": the stride in UB is %ld bytes; round it up to a multiple of 32", static_cast<long>(ubStride)) }
#define ASCBUILD_RULE_c_api_dimension_strides_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((dstStride >> 20 == 0 && srcStride >> 40 == 0), "bad-argument", call ": dst_stride is %ld and src_stride %ld; keep them below 2^20 and 2^40", static_cast<long>(dstStride), static_cast<long>(srcStride)) }
#define ASCBUILD_RULE_c_api_dimensions_0(call) static_assert(!(::ascbuild::classic::kIs950) || (sizeof(T) <= 4), call ": it copies elements of 8, 16 or 32 bits");
#define ASCBUILD_RULE_c_api_flags_0(call) ASCBUILD_REQUIRE((0 <= id && id < classic::kEventIds), "bad-argument", call ": the ID is %ld; use one of EVENT_ID0 to EVENT_ID7", static_cast<long>(id))
#define ASCBUILD_RULE_c_api_barrier_0(call) ASCBUILD_REQUIRE((pipe != PIPE_S), "bad-argument", call ": the scalar pipe keeps its own order, and has no barrier; drop the call")
#define ASCBUILD_RULE_c_api_core_flags_0(call) ASCBUILD_REQUIRE((pipe != PIPE_S), "bad-argument", call ": it does not take PIPE_S; name the pipe whose work the other cores wait for")
#define ASCBUILD_RULE_c_api_mutexes_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((0 <= id && id <= 31), "bad-argument", call ": the mutex ID is %ld; use one from 0 to 31", static_cast<long>(id)) }
#define ASCBUILD_RULE_c_api_mutex_modes_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((mode == lockMode), "bad-argument", call ": mutex %ld was locked in the other mode; give both calls the same", static_cast<long>(id)) }
#define ASCBUILD_RULE_c_api_meeting_address_0(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((address >> 48 == 0), "bad-argument", call ": the address has over 48 bits; take it from aclrtGetHardwareSyncAddr") }
#define ASCBUILD_RULE_c_api_direct_stores_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Integers)), call ": it takes an integer");
#define ASCBUILD_RULE_c_api_atomics_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((!isInUb(address)), "bad-argument", call ": outside SIMT code it updates only global memory") }
#define ASCBUILD_RULE_c_api_memory_floats_0(call) static_assert(isIn<T>(Floats), call ": it takes half or float");
#define ASCBUILD_RULE_c_api_register_comparisons_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isIn<T>(Floats)), call ": with no destination it takes half or float");
#define ASCBUILD_RULE_c_api_memory_floats_and_int32_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isIn<T>(Floats | I32)), call ": it takes half, float or int32_t");
#define ASCBUILD_RULE_c_api_memory_arithmetic_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isIn<T>(Basic)), call ": it takes half, float, int16_t or int32_t");
#define ASCBUILD_RULE_c_api_memory_logic_0(call) static_assert(isIn<T>(Int16s), call ": it takes int16_t or uint16_t; cast the pointers");
#define ASCBUILD_RULE_c_api_memory_rectified_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isSame<T, U> ? isIn<T>(Floats | I16) : isSame<T, int8_t> ? isIn<U>(F16 | I16) : isSame<T, half> && isSame<U, float>), call ": it takes half, float or int16_t, or makes int8_t from half or int16_t, or half from float");
#define ASCBUILD_RULE_c_api_signed_products_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isSame<T, int8_t>), call ": its result is int8_t");
#define ASCBUILD_RULE_c_api_unsigned_products_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isSame<T, uint8_t>), call ": its result is uint8_t");
#define ASCBUILD_RULE_c_api_memory_accumulating_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isIn<T>(Floats) && isOneOf<U, T, half>), call ": it takes half or float, or adds to float from half");
#define ASCBUILD_RULE_c_api_memory_shifts_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isIn<T>(Int16s | Int32s)), call ": it takes an integer of 16 or 32 bits");
#define ASCBUILD_RULE_c_api_memory_shifts_1(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((static_cast<uint64_t>(value) <= 8 * sizeof(T)), "bad-argument", call ": the distance is %ld; keep it from 0 to %ld", static_cast<long>(value), static_cast<long>(8 * sizeof(T))) }
#define ASCBUILD_RULE_c_api_rounding_shifts_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isSignedInteger<T>), call ": it takes a signed integer");
#define ASCBUILD_RULE_c_api_memory_moves_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isIn<T>(Words)), call ": it takes numbers of 16 or 32 bits");
#define ASCBUILD_RULE_c_api_memory_copies_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isIn<T>(Int16s | Int32s)), call ": it takes an integer of 16 or 32 bits; cast the pointers");
#define ASCBUILD_RULE_c_api_memory_words_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isIn<T>(U16 | U32)), call ": it takes uint16_t or uint32_t; cast the pointers");
#define ASCBUILD_RULE_c_api_patterns_0(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((0 <= pattern && pattern <= 7), "bad-argument", call ": pattern_mode is %ld; use 1 to 7, or 0 for the bits of src1", static_cast<long>(pattern)) }
#define ASCBUILD_RULE_c_api_scaled_halves_0(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((coreState<classic::DequantScale>().isSet), "bad-argument", call ": its scale is not set; call asc_set_deq_scale with a half first") }
#define ASCBUILD_RULE_c_api_scaled_bytes_0(call) static_assert(!(::ascbuild::classic::kIs910) || (isIn<T>(Int8s)), call ": its result is int8_t or uint8_t");
#define ASCBUILD_RULE_c_api_scaled_bytes_1(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((byTable ? given.table != nullptr : given.hasOne), "bad-argument", call ": its scale is not set; call asc_set_deq_scale first, with three arrays for asc_vdeq and three values for asc_deq") }
#define ASCBUILD_RULE_c_api_scaled_bytes_2(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((byTable || given.one.isSigned() == isSignedInteger<T>), "bad-argument", call ": sign_mode does not suit the result; set it for int8_t, and clear it for uint8_t") }
#define ASCBUILD_RULE_c_api_compare_register_0(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((classic::compareRegister().isSet), "bad-argument", call ": the compare register is not set; call asc_set_cmp_mask, or a comparison with no destination, first") }
#define ASCBUILD_RULE_c_api_extremes_0(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((latest.elementBytes == sizeof(T)), "bad-argument", call ": it reads what asc_repeat_reduce_max or asc_repeat_reduce_min has found in this dtype; call that first") }
#define ASCBUILD_RULE_c_api_transposes_0(call) ASCBUILD_REQUIRE((registers.hasPair(dst) && registers.hasPair(src)), "bad-argument", call ": it takes sixteen addresses from each register that it names and the next; set all four with asc_set_va_reg")
#define ASCBUILD_RULE_c_api_register_floats_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Floats)), call ": it takes half or float");
#define ASCBUILD_RULE_c_api_register_wholes_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Floats | BF16)), call ": it takes half, bfloat16_t or float");
#define ASCBUILD_RULE_c_api_register_signed_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Basic | I8)), call ": it takes half, float or a signed integer of up to 32 bits");
#define ASCBUILD_RULE_c_api_register_rectified_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Floats | I32)), call ": it takes half, float or int32_t");
#define ASCBUILD_RULE_c_api_register_numbers_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Lanewise)), call ": it takes half, bfloat16_t, float or an integer of up to 32 bits");
#define ASCBUILD_RULE_c_api_register_products_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Words)), call ": it takes numbers of 16 or 32 bits");
#define ASCBUILD_RULE_c_api_register_words_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Words & ~BF16)), call ": it takes half, float or an integer of 16 or 32 bits");
#define ASCBUILD_RULE_c_api_register_bits_0(call) static_assert(!(::ascbuild::classic::kIs950) || (sizeof(T) <= 4), call ": it takes lanes of 8, 16 or 32 bits");
#define ASCBUILD_RULE_c_api_register_integers_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Int8s | Int16s | Int32s)), call ": it takes an integer of up to 32 bits");
#define ASCBUILD_RULE_c_api_register_shifts_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isSignedInteger<U> && sizeof(U) == sizeof(T)), call ": the distances are signed integers as wide as the lanes");
#define ASCBUILD_RULE_c_api_register_scalar_shifts_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((value >= 0), "bad-argument", call ": the distance is %ld; shift the other way instead", static_cast<long>(value)) }
#define ASCBUILD_RULE_c_api_register_long_products_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Int32s)), call ": it takes int32_t or uint32_t");
#define ASCBUILD_RULE_c_api_register_carries_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Int32s)), call ": with a carry it takes int32_t or uint32_t");
#define ASCBUILD_RULE_c_api_register_sums_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<U>(Words & ~BF16) && isSame<T, reg::SumOf<U>>), call ": it takes half, float or an integer of 16 or 32 bits, and a sum of integers has 32");
#define ASCBUILD_RULE_c_api_register_extremes_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<U>(Words & ~BF16) && isSame<T, U>), call ": both registers hold half, float or the same integer of 16 or 32 bits");
#define ASCBUILD_RULE_c_api_register_packs_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(U8 | U16) && isInteger<U> && sizeof(U) == 2 * sizeof(T)), call ": it makes uint8_t or uint16_t from integers twice as wide");
#define ASCBUILD_RULE_c_api_register_unpacks_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<U>(Int8s | Int16s) && isInteger<T> && sizeof(T) == 2 * sizeof(U) && isSignedInteger<T> == isSignedInteger<U>), call ": it widens integers of 8 or 16 bits to twice that, and keeps their sign");
#define ASCBUILD_RULE_c_api_register_pairs_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((&dst0 != &dst1), "operand-overlap", call ": its two results are one register; give each its own") }
#define ASCBUILD_RULE_c_api_register_parts_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(U16 | U32)), call ": a mask comes from uint16_t or uint32_t");
#define ASCBUILD_RULE_c_api_register_parts_1(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((static_cast<uint16_t>(part) < 8 * sizeof(T)), "bad-argument", call ": part is %ld; keep it from 0 to %ld", static_cast<long>(part), static_cast<long>(8 * sizeof(T) - 1)) }
#define ASCBUILD_RULE_c_api_address_registers_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((level <= counters.count || stride == 0), "bad-argument", call ": it has more strides than there are `for` loops around it; call it in the innermost loop, with a stride for each") }
#define ASCBUILD_RULE_c_api_transfers_0(call) static_assert(!(::ascbuild::classic::kIs950) || (liesIn<T, U>), call ": the pointer and the register have different dtypes; cast one of them");
#define ASCBUILD_RULE_c_api_narrow_transfers_0(call) static_assert(!(::ascbuild::classic::kIs950) || (sizeof(T) <= 4), call ": it takes elements of 8, 16 or 32 bits");
#define ASCBUILD_RULE_c_api_resampling_loads_0(call) static_assert(!(::ascbuild::classic::kIs950) || (sizeof(T) <= 2), call ": it takes elements of 8 or 16 bits");
#define ASCBUILD_RULE_c_api_spreading_loads_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Words)), call ": it takes elements of 16 or 32 bits");
#define ASCBUILD_RULE_c_api_quadrupling_loads_0(call) static_assert(!(::ascbuild::classic::kIs950) || (sizeof(T) == 1), call ": it takes elements of 8 bits");
#define ASCBUILD_RULE_c_api_packing_stores_0(call) static_assert(!(::ascbuild::classic::kIs950) || (sizeof(T) >= 2), call ": it takes elements of 16, 32 or 64 bits");
#define ASCBUILD_RULE_c_api_quartering_stores_0(call) static_assert(!(::ascbuild::classic::kIs950) || (sizeof(T) == 4), call ": it takes elements of 32 bits");
#define ASCBUILD_RULE_c_api_mask_stores_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<U>(U8 | U16 | U32)), call ": a mask is stored as uint8_t, uint16_t or uint32_t");
#define ASCBUILD_RULE_c_api_counted_stores_0(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((count <= kVectorBytes / sizeof(T)), "bad-argument", call ": the count is %ld, and a register holds %ld; store the rest with another call", static_cast<long>(count), static_cast<long>(kVectorBytes / sizeof(T))) }
#define ASCBUILD_RULE_c_api_gathers_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isSame<T, U> ? sizeof(T) <= 4 && !isIn<T>(Int8s) : isIn<U>(Int8s) && isIn<T>(Int16s)), call ": it takes elements of up to 32 bits, and puts 8-bit integers in lanes of 16");
#define ASCBUILD_RULE_c_api_gathers_1(call) static_assert(!(::ascbuild::classic::kIs950) || (sizeof(U) == 2 ? isOneOf<Index, uint16_t, uint32_t> : reg::indexes<Index, U>), call ": the indices are uint16_t for elements of 8 or 16 bits, and uint32_t for those of 16 or 32");
#define ASCBUILD_RULE_c_api_gathers_2(call) static_assert(!(::ascbuild::classic::kIs950) || (sizeof(T) <= 4 && isSame<Index, Unsigned<sizeof(T)>>), call ": the indices are unsigned integers as wide as the lanes, of up to 32 bits");
#define ASCBUILD_RULE_c_api_scatters_0(call) static_assert(!(::ascbuild::classic::kIs950) || (isIn<T>(Lanewise) && reg::indexes<Index, T>), call ": it takes numbers of 8 or 16 bits with uint16_t indices, and of 32 bits with uint32_t");

#define ASCBUILD_CONSTRAINTS_asc_copy_ub2ub_rows ASCBUILD_RULE_c_api_bursts_0("asc_copy_ub2ub")
#define ASCBUILD_CONSTRAINTS_asc_copy_gm2ub_align_rows ASCBUILD_RULE_c_api_bursts_0("asc_copy_gm2ub_align")
#define ASCBUILD_CONSTRAINTS_asc_copy_ub2ub_blocks ASCBUILD_RULE_c_api_block_copies_0("asc_copy_ub2ub") ASCBUILD_RULE_c_api_block_copies_1("asc_copy_ub2ub")
#define ASCBUILD_CONSTRAINTS_asc_copy_ub2ub_size ASCBUILD_RULE_c_api_block_copies_2("asc_copy_ub2ub")
#define ASCBUILD_CONSTRAINTS_asc_copy_gm2ub_align_any ASCBUILD_RULE_c_api_byte_copies_0("asc_copy_gm2ub_align")
#define ASCBUILD_CONSTRAINTS_asc_copy_gm2ub_align_bytes ASCBUILD_RULE_c_api_byte_copies_1("asc_copy_gm2ub_align")
#define ASCBUILD_CONSTRAINTS_asc_copy_gm2ub_align_padding ASCBUILD_RULE_c_api_byte_copies_2("asc_copy_gm2ub_align")
#define ASCBUILD_CONSTRAINTS_asc_copy_gm2ub_align_strides ASCBUILD_RULE_c_api_strided_copies_0("asc_copy_gm2ub_align") ASCBUILD_RULE_c_api_strided_copies_1("asc_copy_gm2ub_align")
#define ASCBUILD_CONSTRAINTS_asc_copy_ub2gm_align_strides ASCBUILD_RULE_c_api_strided_copies_0("asc_copy_ub2gm_align") ASCBUILD_RULE_c_api_strided_copies_1("asc_copy_ub2gm_align")
#define ASCBUILD_CONSTRAINTS_asc_copy_gm2ub_narrow ASCBUILD_RULE_c_api_narrow_copies_0("asc_copy_gm2ub")
#define ASCBUILD_CONSTRAINTS_asc_copy_ub2gm_narrow ASCBUILD_RULE_c_api_narrow_copies_0("asc_copy_ub2gm")
#define ASCBUILD_CONSTRAINTS_asc_set_copy_pad_val_any ASCBUILD_RULE_c_api_pad_values_0("asc_set_copy_pad_val")
#define ASCBUILD_CONSTRAINTS_asc_set_ndim_pad_value_any ASCBUILD_RULE_c_api_pad_values_0("asc_set_ndim_pad_value")
#define ASCBUILD_CONSTRAINTS_asc_set_gm2ub_loop_size_any ASCBUILD_RULE_c_api_loop_sizes_0("asc_set_gm2ub_loop_size")
#define ASCBUILD_CONSTRAINTS_asc_set_ub2gm_loop_size_any ASCBUILD_RULE_c_api_loop_sizes_0("asc_set_ub2gm_loop_size")
#define ASCBUILD_CONSTRAINTS_asc_set_gm2ub_loop1_stride_any ASCBUILD_RULE_c_api_loop_strides_0("asc_set_gm2ub_loop1_stride") ASCBUILD_RULE_c_api_loop_strides_1("asc_set_gm2ub_loop1_stride")
#define ASCBUILD_CONSTRAINTS_asc_set_gm2ub_loop2_stride_any ASCBUILD_RULE_c_api_loop_strides_0("asc_set_gm2ub_loop2_stride") ASCBUILD_RULE_c_api_loop_strides_1("asc_set_gm2ub_loop2_stride")
#define ASCBUILD_CONSTRAINTS_asc_set_ub2gm_loop1_stride_any ASCBUILD_RULE_c_api_loop_strides_0("asc_set_ub2gm_loop1_stride") ASCBUILD_RULE_c_api_loop_strides_1("asc_set_ub2gm_loop1_stride")
#define ASCBUILD_CONSTRAINTS_asc_set_ub2gm_loop2_stride_any ASCBUILD_RULE_c_api_loop_strides_0("asc_set_ub2gm_loop2_stride") ASCBUILD_RULE_c_api_loop_strides_1("asc_set_ub2gm_loop2_stride")
#define ASCBUILD_CONSTRAINTS_asc_set_ndim_loop_stride_any ASCBUILD_RULE_c_api_dimension_strides_0("asc_set_ndim_loop_stride")
#define ASCBUILD_CONSTRAINTS_asc_ndim_copy_gm2ub_any ASCBUILD_RULE_c_api_dimensions_0("asc_ndim_copy_gm2ub")
#define ASCBUILD_CONSTRAINTS_asc_sync_notify_any ASCBUILD_RULE_c_api_flags_0("asc_sync_notify")
#define ASCBUILD_CONSTRAINTS_asc_sync_wait_any ASCBUILD_RULE_c_api_flags_0("asc_sync_wait")
#define ASCBUILD_CONSTRAINTS_asc_sync_mte2_any ASCBUILD_RULE_c_api_flags_0("asc_sync_mte2")
#define ASCBUILD_CONSTRAINTS_asc_sync_mte3_any ASCBUILD_RULE_c_api_flags_0("asc_sync_mte3")
#define ASCBUILD_CONSTRAINTS_asc_sync_pipe_any ASCBUILD_RULE_c_api_barrier_0("asc_sync_pipe")
#define ASCBUILD_CONSTRAINTS_asc_sync_inter_arrive_any ASCBUILD_RULE_c_api_core_flags_0("asc_sync_inter_arrive")
#define ASCBUILD_CONSTRAINTS_asc_lock_any ASCBUILD_RULE_c_api_mutexes_0("asc_lock")
#define ASCBUILD_CONSTRAINTS_asc_unlock_any ASCBUILD_RULE_c_api_mutexes_0("asc_unlock")
#define ASCBUILD_CONSTRAINTS_asc_unlock_mode ASCBUILD_RULE_c_api_mutex_modes_0("asc_unlock")
#define ASCBUILD_CONSTRAINTS_asc_set_ffts_base_addr_any ASCBUILD_RULE_c_api_meeting_address_0("asc_set_ffts_base_addr")
#define ASCBUILD_CONSTRAINTS_asc_store_dev_any ASCBUILD_RULE_c_api_direct_stores_0("asc_store_dev")
#define ASCBUILD_CONSTRAINTS_asc_atomic_add_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_add")
#define ASCBUILD_CONSTRAINTS_asc_atomic_sub_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_sub")
#define ASCBUILD_CONSTRAINTS_asc_atomic_max_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_max")
#define ASCBUILD_CONSTRAINTS_asc_atomic_min_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_min")
#define ASCBUILD_CONSTRAINTS_asc_atomic_and_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_and")
#define ASCBUILD_CONSTRAINTS_asc_atomic_or_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_or")
#define ASCBUILD_CONSTRAINTS_asc_atomic_xor_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_xor")
#define ASCBUILD_CONSTRAINTS_asc_atomic_exch_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_exch")
#define ASCBUILD_CONSTRAINTS_asc_atomic_inc_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_inc")
#define ASCBUILD_CONSTRAINTS_asc_atomic_dec_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_dec")
#define ASCBUILD_CONSTRAINTS_asc_atomic_cas_scalar ASCBUILD_RULE_c_api_atomics_0("asc_atomic_cas")
#define ASCBUILD_CONSTRAINTS_asc_abs_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_abs")
#define ASCBUILD_CONSTRAINTS_asc_exp_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_exp")
#define ASCBUILD_CONSTRAINTS_asc_log_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_log")
#define ASCBUILD_CONSTRAINTS_asc_rcp_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_rcp")
#define ASCBUILD_CONSTRAINTS_asc_sqrt_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_sqrt")
#define ASCBUILD_CONSTRAINTS_asc_rsqrt_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_rsqrt")
#define ASCBUILD_CONSTRAINTS_asc_div_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_div")
#define ASCBUILD_CONSTRAINTS_asc_mul_add_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_mul_add")
#define ASCBUILD_CONSTRAINTS_asc_mul_add_relu_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_mul_add_relu")
#define ASCBUILD_CONSTRAINTS_asc_leakyrelu_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_leakyrelu")
#define ASCBUILD_CONSTRAINTS_asc_select_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_select") ASCBUILD_RULE_c_api_compare_register_0("asc_select")
#define ASCBUILD_CONSTRAINTS_asc_ne_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_ne")
#define ASCBUILD_CONSTRAINTS_asc_lt_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_lt")
#define ASCBUILD_CONSTRAINTS_asc_le_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_le")
#define ASCBUILD_CONSTRAINTS_asc_gt_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_gt")
#define ASCBUILD_CONSTRAINTS_asc_ge_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_ge")
#define ASCBUILD_CONSTRAINTS_asc_ne_scalar_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_ne_scalar")
#define ASCBUILD_CONSTRAINTS_asc_lt_scalar_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_lt_scalar")
#define ASCBUILD_CONSTRAINTS_asc_le_scalar_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_le_scalar")
#define ASCBUILD_CONSTRAINTS_asc_gt_scalar_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_gt_scalar")
#define ASCBUILD_CONSTRAINTS_asc_ge_scalar_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_ge_scalar")
#define ASCBUILD_CONSTRAINTS_asc_pair_reduce_sum_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_pair_reduce_sum")
#define ASCBUILD_CONSTRAINTS_asc_datablock_reduce_sum_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_datablock_reduce_sum")
#define ASCBUILD_CONSTRAINTS_asc_datablock_reduce_max_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_datablock_reduce_max")
#define ASCBUILD_CONSTRAINTS_asc_datablock_reduce_min_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_datablock_reduce_min")
#define ASCBUILD_CONSTRAINTS_asc_repeat_reduce_sum_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_repeat_reduce_sum")
#define ASCBUILD_CONSTRAINTS_asc_repeat_reduce_max_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_repeat_reduce_max")
#define ASCBUILD_CONSTRAINTS_asc_repeat_reduce_min_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_repeat_reduce_min")
#define ASCBUILD_CONSTRAINTS_asc_get_reduce_max_cnt_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_get_reduce_max_cnt") ASCBUILD_RULE_c_api_extremes_0("asc_get_reduce_max_cnt")
#define ASCBUILD_CONSTRAINTS_asc_get_reduce_min_cnt_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_get_reduce_min_cnt") ASCBUILD_RULE_c_api_extremes_0("asc_get_reduce_min_cnt")
#define ASCBUILD_CONSTRAINTS_asc_bitsort_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_bitsort")
#define ASCBUILD_CONSTRAINTS_asc_mrgsort4_memory ASCBUILD_RULE_c_api_memory_floats_0("asc_mrgsort4")
#define ASCBUILD_CONSTRAINTS_asc_eq_register ASCBUILD_RULE_c_api_register_comparisons_0("asc_eq")
#define ASCBUILD_CONSTRAINTS_asc_ne_register ASCBUILD_RULE_c_api_register_comparisons_0("asc_ne")
#define ASCBUILD_CONSTRAINTS_asc_lt_register ASCBUILD_RULE_c_api_register_comparisons_0("asc_lt")
#define ASCBUILD_CONSTRAINTS_asc_le_register ASCBUILD_RULE_c_api_register_comparisons_0("asc_le")
#define ASCBUILD_CONSTRAINTS_asc_gt_register ASCBUILD_RULE_c_api_register_comparisons_0("asc_gt")
#define ASCBUILD_CONSTRAINTS_asc_ge_register ASCBUILD_RULE_c_api_register_comparisons_0("asc_ge")
#define ASCBUILD_CONSTRAINTS_asc_relu_memory ASCBUILD_RULE_c_api_memory_floats_and_int32_0("asc_relu")
#define ASCBUILD_CONSTRAINTS_asc_eq_memory ASCBUILD_RULE_c_api_memory_floats_and_int32_0("asc_eq")
#define ASCBUILD_CONSTRAINTS_asc_eq_scalar_memory ASCBUILD_RULE_c_api_memory_floats_and_int32_0("asc_eq_scalar")
#define ASCBUILD_CONSTRAINTS_asc_add_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_add")
#define ASCBUILD_CONSTRAINTS_asc_sub_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_sub")
#define ASCBUILD_CONSTRAINTS_asc_mul_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_mul")
#define ASCBUILD_CONSTRAINTS_asc_max_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_max")
#define ASCBUILD_CONSTRAINTS_asc_min_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_min")
#define ASCBUILD_CONSTRAINTS_asc_add_scalar_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_add_scalar")
#define ASCBUILD_CONSTRAINTS_asc_sub_scalar_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_sub_scalar")
#define ASCBUILD_CONSTRAINTS_asc_mul_scalar_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_mul_scalar")
#define ASCBUILD_CONSTRAINTS_asc_max_scalar_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_max_scalar")
#define ASCBUILD_CONSTRAINTS_asc_min_scalar_memory ASCBUILD_RULE_c_api_memory_arithmetic_0("asc_min_scalar")
#define ASCBUILD_CONSTRAINTS_asc_not_memory ASCBUILD_RULE_c_api_memory_logic_0("asc_not")
#define ASCBUILD_CONSTRAINTS_asc_and_memory ASCBUILD_RULE_c_api_memory_logic_0("asc_and")
#define ASCBUILD_CONSTRAINTS_asc_or_memory ASCBUILD_RULE_c_api_memory_logic_0("asc_or")
#define ASCBUILD_CONSTRAINTS_asc_transpose_memory ASCBUILD_RULE_c_api_memory_logic_0("asc_transpose")
#define ASCBUILD_CONSTRAINTS_asc_add_relu_memory ASCBUILD_RULE_c_api_memory_rectified_0("asc_add_relu")
#define ASCBUILD_CONSTRAINTS_asc_sub_relu_memory ASCBUILD_RULE_c_api_memory_rectified_0("asc_sub_relu")
#define ASCBUILD_CONSTRAINTS_asc_mul_cast_half2int8_memory ASCBUILD_RULE_c_api_signed_products_0("asc_mul_cast_half2int8")
#define ASCBUILD_CONSTRAINTS_asc_mul_cast_half2uint8_memory ASCBUILD_RULE_c_api_unsigned_products_0("asc_mul_cast_half2uint8")
#define ASCBUILD_CONSTRAINTS_asc_fma_memory ASCBUILD_RULE_c_api_memory_accumulating_0("asc_fma")
#define ASCBUILD_CONSTRAINTS_asc_axpy_memory ASCBUILD_RULE_c_api_memory_accumulating_0("asc_axpy")
#define ASCBUILD_CONSTRAINTS_asc_shiftleft_memory ASCBUILD_RULE_c_api_memory_shifts_0("asc_shiftleft") ASCBUILD_RULE_c_api_memory_shifts_1("asc_shiftleft")
#define ASCBUILD_CONSTRAINTS_asc_shiftright_memory ASCBUILD_RULE_c_api_memory_shifts_0("asc_shiftright") ASCBUILD_RULE_c_api_memory_shifts_1("asc_shiftright")
#define ASCBUILD_CONSTRAINTS_asc_shiftright_round_memory ASCBUILD_RULE_c_api_memory_shifts_0("asc_shiftright_round") ASCBUILD_RULE_c_api_memory_shifts_1("asc_shiftright_round") ASCBUILD_RULE_c_api_rounding_shifts_0("asc_shiftright_round")
#define ASCBUILD_CONSTRAINTS_asc_duplicate_memory ASCBUILD_RULE_c_api_memory_moves_0("asc_duplicate")
#define ASCBUILD_CONSTRAINTS_asc_gather_memory ASCBUILD_RULE_c_api_memory_moves_0("asc_gather")
#define ASCBUILD_CONSTRAINTS_asc_copy_memory ASCBUILD_RULE_c_api_memory_copies_0("asc_copy")
#define ASCBUILD_CONSTRAINTS_asc_brcb_memory ASCBUILD_RULE_c_api_memory_words_0("asc_brcb")
#define ASCBUILD_CONSTRAINTS_asc_gather_datablock_memory ASCBUILD_RULE_c_api_memory_words_0("asc_gather_datablock")
#define ASCBUILD_CONSTRAINTS_asc_reduce_memory ASCBUILD_RULE_c_api_memory_words_0("asc_reduce") ASCBUILD_RULE_c_api_patterns_0("asc_reduce")
#define ASCBUILD_CONSTRAINTS_asc_deq_int322half_any ASCBUILD_RULE_c_api_scaled_halves_0("asc_deq_int322half")
#define ASCBUILD_CONSTRAINTS_asc_deq_int162b8_any ASCBUILD_RULE_c_api_scaled_bytes_0("asc_deq_int162b8") ASCBUILD_RULE_c_api_scaled_bytes_1("asc_deq_int162b8") ASCBUILD_RULE_c_api_scaled_bytes_2("asc_deq_int162b8")
#define ASCBUILD_CONSTRAINTS_asc_get_cmp_mask_memory ASCBUILD_RULE_c_api_compare_register_0("asc_get_cmp_mask")
#define ASCBUILD_CONSTRAINTS_asc_transto5hd_memory ASCBUILD_RULE_c_api_transposes_0("asc_transto5hd")
#define ASCBUILD_CONSTRAINTS_asc_exp_registers ASCBUILD_RULE_c_api_register_floats_0("asc_exp")
#define ASCBUILD_CONSTRAINTS_asc_ln_registers ASCBUILD_RULE_c_api_register_floats_0("asc_ln")
#define ASCBUILD_CONSTRAINTS_asc_sqrt_registers ASCBUILD_RULE_c_api_register_floats_0("asc_sqrt")
#define ASCBUILD_CONSTRAINTS_asc_prelu_registers ASCBUILD_RULE_c_api_register_floats_0("asc_prelu")
#define ASCBUILD_CONSTRAINTS_asc_abs_sub_registers ASCBUILD_RULE_c_api_register_floats_0("asc_abs_sub")
#define ASCBUILD_CONSTRAINTS_asc_madd_registers ASCBUILD_RULE_c_api_register_floats_0("asc_madd")
#define ASCBUILD_CONSTRAINTS_asc_leakyrelu_registers ASCBUILD_RULE_c_api_register_floats_0("asc_leakyrelu")
#define ASCBUILD_CONSTRAINTS_asc_axpy_registers ASCBUILD_RULE_c_api_register_floats_0("asc_axpy")
#define ASCBUILD_CONSTRAINTS_asc_pair_reduce_sum_registers ASCBUILD_RULE_c_api_register_floats_0("asc_pair_reduce_sum")
#define ASCBUILD_CONSTRAINTS_asc_exp_sub_registers ASCBUILD_RULE_c_api_register_floats_0("asc_exp_sub")
#define ASCBUILD_CONSTRAINTS_asc_rint_registers ASCBUILD_RULE_c_api_register_wholes_0("asc_rint")
#define ASCBUILD_CONSTRAINTS_asc_round_registers ASCBUILD_RULE_c_api_register_wholes_0("asc_round")
#define ASCBUILD_CONSTRAINTS_asc_floor_registers ASCBUILD_RULE_c_api_register_wholes_0("asc_floor")
#define ASCBUILD_CONSTRAINTS_asc_ceil_registers ASCBUILD_RULE_c_api_register_wholes_0("asc_ceil")
#define ASCBUILD_CONSTRAINTS_asc_trunc_registers ASCBUILD_RULE_c_api_register_wholes_0("asc_trunc")
#define ASCBUILD_CONSTRAINTS_asc_abs_registers ASCBUILD_RULE_c_api_register_signed_0("asc_abs")
#define ASCBUILD_CONSTRAINTS_asc_neg_registers ASCBUILD_RULE_c_api_register_signed_0("asc_neg")
#define ASCBUILD_CONSTRAINTS_asc_arange_registers ASCBUILD_RULE_c_api_register_signed_0("asc_arange")
#define ASCBUILD_CONSTRAINTS_asc_relu_registers ASCBUILD_RULE_c_api_register_rectified_0("asc_relu")
#define ASCBUILD_CONSTRAINTS_asc_add_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_add")
#define ASCBUILD_CONSTRAINTS_asc_sub_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_sub")
#define ASCBUILD_CONSTRAINTS_asc_max_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_max")
#define ASCBUILD_CONSTRAINTS_asc_min_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_min")
#define ASCBUILD_CONSTRAINTS_asc_add_scalar_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_add_scalar")
#define ASCBUILD_CONSTRAINTS_asc_max_scalar_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_max_scalar")
#define ASCBUILD_CONSTRAINTS_asc_min_scalar_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_min_scalar")
#define ASCBUILD_CONSTRAINTS_asc_copy_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_copy")
#define ASCBUILD_CONSTRAINTS_asc_eq_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_eq")
#define ASCBUILD_CONSTRAINTS_asc_ne_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_ne")
#define ASCBUILD_CONSTRAINTS_asc_lt_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_lt")
#define ASCBUILD_CONSTRAINTS_asc_le_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_le")
#define ASCBUILD_CONSTRAINTS_asc_gt_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_gt")
#define ASCBUILD_CONSTRAINTS_asc_ge_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_ge")
#define ASCBUILD_CONSTRAINTS_asc_eq_scalar_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_eq_scalar")
#define ASCBUILD_CONSTRAINTS_asc_ne_scalar_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_ne_scalar")
#define ASCBUILD_CONSTRAINTS_asc_lt_scalar_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_lt_scalar")
#define ASCBUILD_CONSTRAINTS_asc_le_scalar_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_le_scalar")
#define ASCBUILD_CONSTRAINTS_asc_gt_scalar_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_gt_scalar")
#define ASCBUILD_CONSTRAINTS_asc_ge_scalar_registers ASCBUILD_RULE_c_api_register_numbers_0("asc_ge_scalar")
#define ASCBUILD_CONSTRAINTS_asc_mul_registers ASCBUILD_RULE_c_api_register_products_0("asc_mul")
#define ASCBUILD_CONSTRAINTS_asc_div_registers ASCBUILD_RULE_c_api_register_words_0("asc_div")
#define ASCBUILD_CONSTRAINTS_asc_mul_scalar_registers ASCBUILD_RULE_c_api_register_words_0("asc_mul_scalar")
#define ASCBUILD_CONSTRAINTS_asc_not_registers ASCBUILD_RULE_c_api_register_bits_0("asc_not")
#define ASCBUILD_CONSTRAINTS_asc_and_registers ASCBUILD_RULE_c_api_register_bits_0("asc_and")
#define ASCBUILD_CONSTRAINTS_asc_or_registers ASCBUILD_RULE_c_api_register_bits_0("asc_or")
#define ASCBUILD_CONSTRAINTS_asc_select_registers ASCBUILD_RULE_c_api_register_bits_0("asc_select")
#define ASCBUILD_CONSTRAINTS_asc_duplicate_registers ASCBUILD_RULE_c_api_register_bits_0("asc_duplicate")
#define ASCBUILD_CONSTRAINTS_asc_duplicate_scalar_registers ASCBUILD_RULE_c_api_register_bits_0("asc_duplicate_scalar")
#define ASCBUILD_CONSTRAINTS_asc_intlv_registers ASCBUILD_RULE_c_api_register_bits_0("asc_intlv") ASCBUILD_RULE_c_api_register_pairs_0("asc_intlv")
#define ASCBUILD_CONSTRAINTS_asc_deintlv_registers ASCBUILD_RULE_c_api_register_bits_0("asc_deintlv") ASCBUILD_RULE_c_api_register_pairs_0("asc_deintlv")
#define ASCBUILD_CONSTRAINTS_asc_squeeze_registers ASCBUILD_RULE_c_api_register_bits_0("asc_squeeze")
#define ASCBUILD_CONSTRAINTS_asc_squeeze_with_status_registers ASCBUILD_RULE_c_api_register_bits_0("asc_squeeze_with_status")
#define ASCBUILD_CONSTRAINTS_asc_xor_registers ASCBUILD_RULE_c_api_register_integers_0("asc_xor")
#define ASCBUILD_CONSTRAINTS_asc_unsqueeze_registers ASCBUILD_RULE_c_api_register_integers_0("asc_unsqueeze")
#define ASCBUILD_CONSTRAINTS_asc_shiftleft_registers ASCBUILD_RULE_c_api_register_integers_0("asc_shiftleft") ASCBUILD_RULE_c_api_register_shifts_0("asc_shiftleft")
#define ASCBUILD_CONSTRAINTS_asc_shiftright_registers ASCBUILD_RULE_c_api_register_integers_0("asc_shiftright") ASCBUILD_RULE_c_api_register_shifts_0("asc_shiftright")
#define ASCBUILD_CONSTRAINTS_asc_shiftleft_scalar_registers ASCBUILD_RULE_c_api_register_integers_0("asc_shiftleft_scalar") ASCBUILD_RULE_c_api_register_scalar_shifts_0("asc_shiftleft_scalar")
#define ASCBUILD_CONSTRAINTS_asc_shiftright_scalar_registers ASCBUILD_RULE_c_api_register_integers_0("asc_shiftright_scalar") ASCBUILD_RULE_c_api_register_scalar_shifts_0("asc_shiftright_scalar")
#define ASCBUILD_CONSTRAINTS_asc_mull_registers ASCBUILD_RULE_c_api_register_long_products_0("asc_mull")
#define ASCBUILD_CONSTRAINTS_asc_add_carrying ASCBUILD_RULE_c_api_register_carries_0("asc_add")
#define ASCBUILD_CONSTRAINTS_asc_sub_carrying ASCBUILD_RULE_c_api_register_carries_0("asc_sub")
#define ASCBUILD_CONSTRAINTS_asc_addc_carrying ASCBUILD_RULE_c_api_register_carries_0("asc_addc")
#define ASCBUILD_CONSTRAINTS_asc_subc_carrying ASCBUILD_RULE_c_api_register_carries_0("asc_subc")
#define ASCBUILD_CONSTRAINTS_asc_reduce_sum_registers ASCBUILD_RULE_c_api_register_sums_0("asc_reduce_sum")
#define ASCBUILD_CONSTRAINTS_asc_reduce_sum_datablock_registers ASCBUILD_RULE_c_api_register_sums_0("asc_reduce_sum_datablock")
#define ASCBUILD_CONSTRAINTS_asc_reduce_max_registers ASCBUILD_RULE_c_api_register_extremes_0("asc_reduce_max")
#define ASCBUILD_CONSTRAINTS_asc_reduce_min_registers ASCBUILD_RULE_c_api_register_extremes_0("asc_reduce_min")
#define ASCBUILD_CONSTRAINTS_asc_reduce_max_datablock_registers ASCBUILD_RULE_c_api_register_extremes_0("asc_reduce_max_datablock")
#define ASCBUILD_CONSTRAINTS_asc_reduce_min_datablock_registers ASCBUILD_RULE_c_api_register_extremes_0("asc_reduce_min_datablock")
#define ASCBUILD_CONSTRAINTS_asc_pack_registers ASCBUILD_RULE_c_api_register_packs_0("asc_pack")
#define ASCBUILD_CONSTRAINTS_asc_pack_to_low_registers ASCBUILD_RULE_c_api_register_packs_0("asc_pack_to_low")
#define ASCBUILD_CONSTRAINTS_asc_pack_to_high_registers ASCBUILD_RULE_c_api_register_packs_0("asc_pack_to_high")
#define ASCBUILD_CONSTRAINTS_asc_unpack_registers ASCBUILD_RULE_c_api_register_unpacks_0("asc_unpack")
#define ASCBUILD_CONSTRAINTS_asc_intlv_masks ASCBUILD_RULE_c_api_register_pairs_0("asc_intlv")
#define ASCBUILD_CONSTRAINTS_asc_deintlv_masks ASCBUILD_RULE_c_api_register_pairs_0("asc_deintlv")
#define ASCBUILD_CONSTRAINTS_asc_copy_part ASCBUILD_RULE_c_api_register_parts_0("asc_copy") ASCBUILD_RULE_c_api_register_parts_1("asc_copy")
#define ASCBUILD_CONSTRAINTS_asc_update_addr_reg_registers ASCBUILD_RULE_c_api_address_registers_0("asc_update_addr_reg")
#define ASCBUILD_CONSTRAINTS_asc_loadalign_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadalign")
#define ASCBUILD_CONSTRAINTS_asc_loadalign_brc_elem_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadalign_brc_elem") ASCBUILD_RULE_c_api_narrow_transfers_0("asc_loadalign_brc_elem")
#define ASCBUILD_CONSTRAINTS_asc_loadalign_brc_datablock_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadalign_brc_datablock") ASCBUILD_RULE_c_api_narrow_transfers_0("asc_loadalign_brc_datablock")
#define ASCBUILD_CONSTRAINTS_asc_loadalign_brc_elem2datablock_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadalign_brc_elem2datablock") ASCBUILD_RULE_c_api_spreading_loads_0("asc_loadalign_brc_elem2datablock")
#define ASCBUILD_CONSTRAINTS_asc_loadalign_upsample_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadalign_upsample") ASCBUILD_RULE_c_api_resampling_loads_0("asc_loadalign_upsample")
#define ASCBUILD_CONSTRAINTS_asc_loadalign_downsample_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadalign_downsample") ASCBUILD_RULE_c_api_resampling_loads_0("asc_loadalign_downsample")
#define ASCBUILD_CONSTRAINTS_asc_loadalign_unpack_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadalign_unpack") ASCBUILD_RULE_c_api_narrow_transfers_0("asc_loadalign_unpack")
#define ASCBUILD_CONSTRAINTS_asc_loadalign_unpack4_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadalign_unpack4") ASCBUILD_RULE_c_api_quadrupling_loads_0("asc_loadalign_unpack4")
#define ASCBUILD_CONSTRAINTS_asc_loadalign_deintlv_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadalign_deintlv") ASCBUILD_RULE_c_api_narrow_transfers_0("asc_loadalign_deintlv")
#define ASCBUILD_CONSTRAINTS_asc_load_registers ASCBUILD_RULE_c_api_transfers_0("asc_load")
#define ASCBUILD_CONSTRAINTS_asc_loadunalign_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadunalign")
#define ASCBUILD_CONSTRAINTS_asc_loadunalign_postupdate_registers ASCBUILD_RULE_c_api_transfers_0("asc_loadunalign_postupdate")
#define ASCBUILD_CONSTRAINTS_asc_gather_datablock_registers ASCBUILD_RULE_c_api_transfers_0("asc_gather_datablock")
#define ASCBUILD_CONSTRAINTS_asc_storealign_registers ASCBUILD_RULE_c_api_transfers_0("asc_storealign") ASCBUILD_RULE_c_api_narrow_transfers_0("asc_storealign")
#define ASCBUILD_CONSTRAINTS_asc_storealign_pack_registers ASCBUILD_RULE_c_api_transfers_0("asc_storealign_pack") ASCBUILD_RULE_c_api_packing_stores_0("asc_storealign_pack")
#define ASCBUILD_CONSTRAINTS_asc_storealign_pack_quarter_registers ASCBUILD_RULE_c_api_transfers_0("asc_storealign_pack_quarter") ASCBUILD_RULE_c_api_quartering_stores_0("asc_storealign_pack_quarter")
#define ASCBUILD_CONSTRAINTS_asc_storealign_1st_registers ASCBUILD_RULE_c_api_transfers_0("asc_storealign_1st") ASCBUILD_RULE_c_api_narrow_transfers_0("asc_storealign_1st")
#define ASCBUILD_CONSTRAINTS_asc_storealign_intlv_registers ASCBUILD_RULE_c_api_transfers_0("asc_storealign_intlv") ASCBUILD_RULE_c_api_narrow_transfers_0("asc_storealign_intlv")
#define ASCBUILD_CONSTRAINTS_asc_store_registers ASCBUILD_RULE_c_api_transfers_0("asc_store") ASCBUILD_RULE_c_api_counted_stores_0("asc_store")
#define ASCBUILD_CONSTRAINTS_asc_storeunalign_registers ASCBUILD_RULE_c_api_transfers_0("asc_storeunalign")
#define ASCBUILD_CONSTRAINTS_asc_storeunalign_postupdate_registers ASCBUILD_RULE_c_api_transfers_0("asc_storeunalign_postupdate")
#define ASCBUILD_CONSTRAINTS_asc_storealign_masks ASCBUILD_RULE_c_api_mask_stores_0("asc_storealign")
#define ASCBUILD_CONSTRAINTS_asc_storealign_pack_masks ASCBUILD_RULE_c_api_mask_stores_0("asc_storealign_pack")
#define ASCBUILD_CONSTRAINTS_asc_storeunalign_postupdate_masks ASCBUILD_RULE_c_api_mask_stores_0("asc_storeunalign_postupdate")
#define ASCBUILD_CONSTRAINTS_asc_gather_registers ASCBUILD_RULE_c_api_gathers_0("asc_gather") ASCBUILD_RULE_c_api_gathers_1("asc_gather")
#define ASCBUILD_CONSTRAINTS_asc_gather_lanes ASCBUILD_RULE_c_api_gathers_2("asc_gather")
#define ASCBUILD_CONSTRAINTS_asc_scatter_registers ASCBUILD_RULE_c_api_scatters_0("asc_scatter")
