// Generated from toolchains/cpu/constraints/transfers.toml.
// clang-format off
#pragma once

#include <ascbuild/kernel/constraints.h>

#define ASCBUILD_RULE_transfers_copies_0(call) ASCBUILD_REQUIRE((blockCount <= 4095), "bad-argument", call ": blockCount %ld is over the limit of 4095; split the rows among more calls", static_cast<long>(blockCount))
#define ASCBUILD_RULE_transfers_copies_1(call) ASCBUILD_REQUIRE((isMovable(elementBytes)), "bad-argument", call ": elements of %ld bytes cannot be copied; ReinterpretCast the tensors to a dtype of 1, 2, 4 or 8", static_cast<long>(elementBytes))
#define ASCBUILD_RULE_transfers_blocks_0(call) ASCBUILD_REQUIRE((isAligned(address, smaller(elementBytes, 4))), "bad-argument", call ": the global address is not aligned to its elements of %ld bytes; align it, or use DataCopyPad", static_cast<long>(elementBytes))
#define ASCBUILD_RULE_transfers_slices_0(call) ASCBUILD_REQUIRE((!kIs310b), "bad-argument", call ": this SoC copies no slices; use DataCopyPad")
#define ASCBUILD_RULE_transfers_slices_1(call) ASCBUILD_REQUIRE((1 <= rank && rank <= 8), "bad-argument", call ": dimValue is %ld; a slice has from 1 to 8 dimensions", static_cast<long>(rank))
#define ASCBUILD_RULE_transfers_slices_2(call) ASCBUILD_REQUIRE((axis == 0 ? given.burstLen != 0 : given.burstLen == 1), "bad-argument", call ": burstLen is %ld in dimension %ld; it counts blocks in dimension 0, and is 1 in the others", static_cast<long>(given.burstLen), static_cast<long>(axis))
#define ASCBUILD_RULE_transfers_slices_3(call) ASCBUILD_REQUIRE((given.startIndex <= given.endIndex && (given.endIndex <= length || (length == 0 && axis + 1 == rank))), "bad-argument", call ": dimension %ld is sliced from %ld to %ld, and has %ld; keep them in that order, and give a shapeValue or call SetShapeInfo", static_cast<long>(axis), static_cast<long>(given.startIndex), static_cast<long>(given.endIndex), static_cast<long>(length))
#define ASCBUILD_RULE_transfers_slices_4(call) ASCBUILD_REQUIRE((axis != 0 || reach % (piece + given.stride) == 0), "bad-argument", call ": from %ld to %ld is no whole number of pieces of %ld elements with gaps of %ld; endIndex is the last element of the last piece", static_cast<long>(given.startIndex), static_cast<long>(given.endIndex), static_cast<long>(piece), static_cast<long>(given.stride))
#define ASCBUILD_RULE_transfers_slices_5(call) ASCBUILD_REQUIRE((srcAxes[0].burstLen == dstAxes[0].burstLen && from.pieces() == to.pieces() && from.rows() == to.rows()), "bad-argument", call ": the source has %ld rows of %ld pieces, and the destination %ld of %ld; make those, and the two burstLen, equal", static_cast<long>(from.rows()), static_cast<long>(from.pieces()), static_cast<long>(to.rows()), static_cast<long>(to.pieces()))
#define ASCBUILD_RULE_transfers_slices_6(call) ASCBUILD_REQUIRE((from.pieces() == 1 || ubStep % 32 == 0), "ub-misaligned", call ": the pieces lie %ld bytes apart in UB; make the stride there a multiple of 32 bytes", static_cast<long>(ubStep))
#define ASCBUILD_RULE_transfers_strips_0(call) ASCBUILD_REQUIRE((kIs950 || (!kIs310b && (sizeof(T) == 2 || sizeof(T) == 4))), "bad-argument", call ": this SoC does not turn NZ into ND for this dtype")
#define ASCBUILD_RULE_transfers_strips_1(call) ASCBUILD_REQUIRE((params.ndNum <= 4095 && params.nValue <= 8192 && params.dValue <= 8192), "bad-argument", call ": ndNum is at most 4095, and nValue and dValue at most 8192; split the work among more calls")
#define ASCBUILD_RULE_transfers_strips_2(call) ASCBUILD_REQUIRE((params.dValue % 16 == 0), "bad-argument", call ": dValue is %ld; make it a multiple of 16", static_cast<long>(params.dValue))
#define ASCBUILD_RULE_transfers_strips_3(call) ASCBUILD_REQUIRE(((params.ndNum <= 1 || params.srcNdMatrixStride <= 512) && params.srcNStride <= 4096), "bad-argument", call ": srcNdMatrixStride is at most 512, and srcNStride at most 4096")
#define ASCBUILD_RULE_transfers_strips_4(call) ASCBUILD_REQUIRE((params.nValue <= 1 || params.dstDStride >= 16), "bad-argument", call ": dstDStride is %ld, so the rows would overlap; it counts the elements from one row's start to the next", static_cast<long>(params.dstDStride))
#define ASCBUILD_RULE_transfers_padded_0(call) static_assert(!kIs310p || never<T>, call ": it does not exist on this SoC; copy whole blocks with DataCopy");
#define ASCBUILD_RULE_transfers_padded_1(call) static_assert(!(::ascbuild::classic::kIs910 || ::ascbuild::classic::kIs310b) || (mode == AscendC::PaddingMode::Normal), call ": PaddingMode::Compact does not exist on this SoC; pad each row");
#define ASCBUILD_RULE_transfers_padded_2(call) if constexpr (::ascbuild::classic::kIs310b) { ASCBUILD_REQUIRE((elementBytes <= 4), "bad-argument", call ": this SoC does not copy 64-bit elements; ReinterpretCast the tensors to uint32_t") }
#define ASCBUILD_RULE_transfers_padded_3(call) ASCBUILD_REQUIRE((blockLen <= 2097151 || blockCount == 0), "bad-argument", call ": blockLen %ld is over the limit of 2097151; it counts the bytes of one row, and cannot be negative", static_cast<long>(blockLen))
#define ASCBUILD_RULE_transfers_padded_4(call) ASCBUILD_REQUIRE((blockLen % elementBytes == 0 || blockCount == 0), "bad-argument", call ": blockLen %ld is not a multiple of the element's %ld bytes; give it in bytes", static_cast<long>(blockLen), static_cast<long>(elementBytes))
#define ASCBUILD_RULE_transfers_padded_5(call) if constexpr (::ascbuild::classic::kIs910 || ::ascbuild::classic::kIs310b) { ASCBUILD_REQUIRE((blockLen % elementBytes == 0 || blockCount == 0), "bad-argument", call ": blockLen %ld is not a multiple of the element's %ld bytes; give the row's length in bytes", static_cast<long>(blockLen), static_cast<long>(elementBytes)) }
#define ASCBUILD_RULE_transfers_padded_6(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((blockCount <= 1 || (0 <= ubGap && ubGap <= 65535)), "bad-argument", call ": the stride in UB is %ld; give the gap between rows in 32-byte blocks, from 0 to 65535", static_cast<long>(ubGap)) }
#define ASCBUILD_RULE_transfers_padded_7(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((blockCount <= 1 || (-int64_t{blockLen} <= globalGap && globalGap < 1L << 40)), "bad-argument", call ": srcStride is %ld; give the gap between rows in bytes, from -blockLen to 2^40 - 1", static_cast<long>(globalGap)) }
#define ASCBUILD_RULE_transfers_padded_8(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((blockCount <= 1 || (0 <= globalGap && globalGap < 1L << 40)), "bad-argument", call ": dstStride is %ld; give the gap between rows in bytes, from 0 to 2^40 - 1", static_cast<long>(globalGap)) }
#define ASCBUILD_RULE_transfers_padded_9(call) ASCBUILD_REQUIRE((larger(left, right) <= 32), "bad-argument", call ": padding of %ld bytes is over the limit of 32; fill the rest with Duplicate", static_cast<long>(larger(left, right)))
#define ASCBUILD_RULE_transfers_pad_value_0(call) static_assert(::ascbuild::classic::kIs950 || ::ascbuild::classic::kIs910 || ::ascbuild::never<T>, call ": it does nothing on this SoC; give DataCopyPad isPad and a paddingValue");
#define ASCBUILD_RULE_transfers_pad_value_1(call) static_assert(position == TPosition::MAX || position == TPosition::VECIN || position == TPosition::VECOUT, call ": its position is VECIN, VECOUT or MAX");
#define ASCBUILD_RULE_transfers_loop_mode_0(call) ASCBUILD_REQUIRE((size < 1 << 21), "bad-argument", call ": loop%ldSize is %ld; keep it below 2^21", static_cast<long>(level), static_cast<long>(size))
#define ASCBUILD_RULE_transfers_loop_mode_1(call) ASCBUILD_REQUIRE((size <= 1 || ubStride < 1 << 21), "bad-argument", call ": loop %ld has a stride of %ld bytes in UB; keep it below 2^21", static_cast<long>(level), static_cast<long>(ubStride))
#define ASCBUILD_RULE_transfers_loop_mode_2(call) ASCBUILD_REQUIRE((size <= 1 || ubStride % 32 == 0), "bad-argument", call ": loop %ld has a stride of %ld bytes in UB; round it up to a multiple of 32", static_cast<long>(level), static_cast<long>(ubStride))
#define ASCBUILD_RULE_transfers_loop_mode_3(call) ASCBUILD_REQUIRE((size <= 1 || globalStride < 1UL << 40), "bad-argument", call ": loop %ld has a stride of %ld bytes in global memory; keep it between 0 and 2^40 - 1", static_cast<long>(level), static_cast<long>(globalStride))
#define ASCBUILD_RULE_transfers_loop_mode_4(call) ASCBUILD_REQUIRE((!rowsOverlap(loops, rows, bytes)), "bad-argument", call ": the loops make this copy write some bytes twice, in no defined order; widen their destination strides")
#define ASCBUILD_RULE_transfers_atomic_copies_0(call) static_assert(atomicTypeOf<T> != AtomicType::None, call ": atomic copies do not take this dtype; use int8_t, int16_t, int32_t, half, bfloat16_t or float");
#define ASCBUILD_RULE_transfers_atomic_copies_1(call) if constexpr (::ascbuild::classic::kIs310b || ::ascbuild::classic::kIs310p) { ASCBUILD_REQUIRE((isOneOf<T, int16_t, half, float> || (kIs310b && isSame<T, int32_t>)), "bad-argument", call ": this SoC's atomic copies take int16_t, half and float, and on ascend310b int32_t; cast the data") }
#define ASCBUILD_RULE_transfers_atomic_extremes_0(call) if constexpr (::ascbuild::classic::kIs310b || ::ascbuild::classic::kIs310p) { ASCBUILD_REQUIRE((never<T>), "bad-argument", call ": this SoC's copies can only add; combine the cores' results after SyncAll") }
#define ASCBUILD_RULE_transfers_nddma_0(call) static_assert(1 <= rank && rank <= 5, call ": an NDDMA copy has from one to five dimensions");
#define ASCBUILD_RULE_transfers_nddma_1(call) static_assert((config.loopLpSize < 256 || config.loopLpSize == NdDmaConfig::unsetPad) && (config.loopRpSize < 256 || config.loopRpSize == NdDmaConfig::unsetPad), call ": the padding of NdDmaConfig is at most 255, or unsetPad");
#define ASCBUILD_RULE_transfers_nddma_2(call) static_assert(sizeof(T) < 8 || !config.isNearestValueMode, call ": 64-bit elements cannot be padded with the nearest value; leave isNearestValueMode false");
#define ASCBUILD_RULE_transfers_nddma_3(call) ASCBUILD_REQUIRE((takesValue || extent == size), "bad-argument", call ": 64-bit elements can be padded only with 0; write another constantValue with Duplicate")
#define ASCBUILD_RULE_transfers_nddma_4(call) ASCBUILD_REQUIRE((1 <= size && size < 1 << 20), "bad-argument", call ": loopSize[%ld] is %ld; keep it between 1 and 2^20 - 1, and skip a copy of nothing", static_cast<long>(axis), static_cast<long>(size))
#define ASCBUILD_RULE_transfers_nddma_5(call) ASCBUILD_REQUIRE((size == 1 || srcStride < 1UL << 40), "bad-argument", call ": loopSrcStride[%ld] is %ld; keep it between 0 and 2^40 - 1", static_cast<long>(axis), static_cast<long>(srcStride))
#define ASCBUILD_RULE_transfers_nddma_6(call) ASCBUILD_REQUIRE((extent == 1 || dstStride < 1 << 20), "bad-argument", call ": loopDstStride[%ld] is %ld; keep it below 2^20", static_cast<long>(axis), static_cast<long>(dstStride))
#define ASCBUILD_RULE_transfers_nddma_7(call) ASCBUILD_REQUIRE((!ascends || tangled == 0), "bad-argument", call ": with ascending strides, dimension %ld lands among the elements of those before it; make its loopDstStride larger than their span", static_cast<long>(tangled))
#define ASCBUILD_RULE_transfers_nddma_cache_0(call) ASCBUILD_REQUIRE((!isStale), "stale-cache", call ": this DataCopy may get from its cache what an earlier one read here, which has been overwritten since; call NdDmaDci before it")
#define ASCBUILD_RULE_transfers_fill_0(call) static_assert(!::ascbuild::classic::kIs310b || ::ascbuild::never<T>, call ": it does nothing on this SoC; use Duplicate and DataCopy");
#define ASCBUILD_RULE_transfers_fill_1(call) if constexpr (::ascbuild::classic::kIs910 || ::ascbuild::classic::kIs310p) { ASCBUILD_REQUIRE((sizeof(T) == 2 || sizeof(T) == 4), "bad-argument", call ": this SoC fills only with elements of 2 or 4 bytes; fill the same bytes as int16_t or int32_t") }
#define ASCBUILD_RULE_transfers_fill_2(call) ASCBUILD_REQUIRE((spare >= 32), "ub-exhausted", call ": it works in the UB that InitBuffer has not given out, and none is left; call it before InitBuffer")

#define ASCBUILD_CONSTRAINTS_DataCopy_rows ASCBUILD_RULE_transfers_copies_0("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopyPad_rows ASCBUILD_RULE_transfers_copies_0("DataCopyPad")
#define ASCBUILD_CONSTRAINTS_DataCopy_elements ASCBUILD_RULE_transfers_copies_1("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopyPad_elements ASCBUILD_RULE_transfers_copies_1("DataCopyPad")
#define ASCBUILD_CONSTRAINTS_DataCopy_global ASCBUILD_RULE_transfers_blocks_0("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopy_sliced ASCBUILD_RULE_transfers_slices_0("DataCopy") ASCBUILD_RULE_transfers_slices_1("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopy_slice ASCBUILD_RULE_transfers_slices_2("DataCopy") ASCBUILD_RULE_transfers_slices_3("DataCopy") ASCBUILD_RULE_transfers_slices_4("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopy_slices ASCBUILD_RULE_transfers_slices_5("DataCopy") ASCBUILD_RULE_transfers_slices_6("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopy_strips ASCBUILD_RULE_transfers_strips_0("DataCopy") ASCBUILD_RULE_transfers_strips_1("DataCopy") ASCBUILD_RULE_transfers_strips_2("DataCopy") ASCBUILD_RULE_transfers_strips_3("DataCopy") ASCBUILD_RULE_transfers_strips_4("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopyPad_mode ASCBUILD_RULE_transfers_padded_0("DataCopyPad") ASCBUILD_RULE_transfers_padded_1("DataCopyPad")
#define ASCBUILD_CONSTRAINTS_DataCopyPad_in ASCBUILD_RULE_transfers_padded_2("DataCopyPad") ASCBUILD_RULE_transfers_padded_3("DataCopyPad") ASCBUILD_RULE_transfers_padded_4("DataCopyPad") ASCBUILD_RULE_transfers_padded_6("DataCopyPad") ASCBUILD_RULE_transfers_padded_7("DataCopyPad") ASCBUILD_RULE_transfers_padded_9("DataCopyPad")
#define ASCBUILD_CONSTRAINTS_DataCopyPad_out ASCBUILD_RULE_transfers_padded_2("DataCopyPad") ASCBUILD_RULE_transfers_padded_3("DataCopyPad") ASCBUILD_RULE_transfers_padded_5("DataCopyPad") ASCBUILD_RULE_transfers_padded_6("DataCopyPad") ASCBUILD_RULE_transfers_padded_8("DataCopyPad")
#define ASCBUILD_CONSTRAINTS_SetPadValue_any ASCBUILD_RULE_transfers_pad_value_0("SetPadValue") ASCBUILD_RULE_transfers_pad_value_1("SetPadValue")
#define ASCBUILD_CONSTRAINTS_SetLoopModePara_loop ASCBUILD_RULE_transfers_loop_mode_0("SetLoopModePara") ASCBUILD_RULE_transfers_loop_mode_1("SetLoopModePara") ASCBUILD_RULE_transfers_loop_mode_2("SetLoopModePara") ASCBUILD_RULE_transfers_loop_mode_3("SetLoopModePara")
#define ASCBUILD_CONSTRAINTS_SetLoopModePara_copy ASCBUILD_RULE_transfers_loop_mode_4("SetLoopModePara")
#define ASCBUILD_CONSTRAINTS_SetAtomicAdd_any ASCBUILD_RULE_transfers_atomic_copies_0("SetAtomicAdd") ASCBUILD_RULE_transfers_atomic_copies_1("SetAtomicAdd")
#define ASCBUILD_CONSTRAINTS_SetAtomicMax_any ASCBUILD_RULE_transfers_atomic_copies_0("SetAtomicMax") ASCBUILD_RULE_transfers_atomic_copies_1("SetAtomicMax")
#define ASCBUILD_CONSTRAINTS_SetAtomicMin_any ASCBUILD_RULE_transfers_atomic_copies_0("SetAtomicMin") ASCBUILD_RULE_transfers_atomic_copies_1("SetAtomicMin")
#define ASCBUILD_CONSTRAINTS_SetAtomicType_any ASCBUILD_RULE_transfers_atomic_copies_0("SetAtomicType") ASCBUILD_RULE_transfers_atomic_copies_1("SetAtomicType")
#define ASCBUILD_CONSTRAINTS_SetAtomicMax_extreme ASCBUILD_RULE_transfers_atomic_extremes_0("SetAtomicMax")
#define ASCBUILD_CONSTRAINTS_SetAtomicMin_extreme ASCBUILD_RULE_transfers_atomic_extremes_0("SetAtomicMin")
#define ASCBUILD_CONSTRAINTS_DataCopy_rank ASCBUILD_RULE_transfers_nddma_0("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopy_nddma ASCBUILD_RULE_transfers_nddma_1("DataCopy") ASCBUILD_RULE_transfers_nddma_2("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopy_axis ASCBUILD_RULE_transfers_nddma_3("DataCopy") ASCBUILD_RULE_transfers_nddma_4("DataCopy") ASCBUILD_RULE_transfers_nddma_5("DataCopy") ASCBUILD_RULE_transfers_nddma_6("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopy_nesting ASCBUILD_RULE_transfers_nddma_7("DataCopy")
#define ASCBUILD_CONSTRAINTS_NdDmaDci_any ASCBUILD_RULE_transfers_nddma_cache_0("NdDmaDci")
#define ASCBUILD_CONSTRAINTS_Fill_any ASCBUILD_RULE_transfers_fill_0("Fill") ASCBUILD_RULE_transfers_fill_1("Fill")
#define ASCBUILD_CONSTRAINTS_Fill_scratch ASCBUILD_RULE_transfers_fill_2("Fill")
