// Generated from toolchains/cpu/constraints/cube.toml.
// clang-format off
#pragma once

#include <ascbuild/kernel/constraints.h>

#define ASCBUILD_RULE_cube_strips_0(call) ASCBUILD_REQUIRE((strips.elementBytes <= 4), "bad-argument", call ": elements of %ld bytes cannot be turned into NZ", static_cast<long>(strips.elementBytes))
#define ASCBUILD_RULE_cube_strips_1(call) ASCBUILD_REQUIRE((strips.matrices <= 4095 && strips.rows <= 16384), "bad-argument", call ": there are %ld matrices of %ld rows, and the limits are 4095 and 16384; split the work among more calls", static_cast<long>(strips.matrices), static_cast<long>(strips.rows))
#define ASCBUILD_RULE_cube_strips_2(call) ASCBUILD_REQUIRE((!strips.isNarrow || strips.columns <= 4), "bad-argument", call ": dValue is %ld; enableSmallC0 takes at most 4", static_cast<long>(strips.columns))
#define ASCBUILD_RULE_cube_strips_3(call) ASCBUILD_REQUIRE((strips.isNarrow || strips.rows == 1 || (1 <= strips.dstRowStep && strips.dstRowStep <= 16384)), "bad-argument", call ": dstNzNStride is %ld; give the blocks from one row to the next, from 1 to 16384", static_cast<long>(strips.dstRowStep))
#define ASCBUILD_RULE_cube_strips_4(call) ASCBUILD_REQUIRE((strips.columns * strips.elementBytes <= 32 || (1 <= strips.dstStripStep && strips.dstStripStep <= 16384)), "bad-argument", call ": dstNzC0Stride is %ld; give the blocks from one strip to the next, from 1 to 16384", static_cast<long>(strips.dstStripStep))
#define ASCBUILD_RULE_cube_strips_5(call) ASCBUILD_REQUIRE((strips.columns * strips.elementBytes <= 32 || strips.dstRowStep != 1 || strips.dstStripStep >= strips.rows), "bad-argument", call ": dstNzC0Stride is %ld, so strips of %ld rows would overlap in L1; make it the rows, rounded up to 16", static_cast<long>(strips.dstStripStep), static_cast<long>(strips.rows))
#define ASCBUILD_RULE_cube_strips_6(call) ASCBUILD_REQUIRE((isSame<T, float> && (isSame<U, half> || (cube::kIs950 && isSame<U, bfloat16_t>))), "bad-argument", call ": the only change of dtype is from half, or on ascend950 bfloat16_t, to float in the bias table")
#define ASCBUILD_RULE_cube_fill_0(call) static_assert(isSame<T, U>, call ": the value has the tensor's dtype");
#define ASCBUILD_RULE_cube_fill_1(call) ASCBUILD_REQUIRE((sizeof(T) == 2 || sizeof(T) == 4), "bad-argument", call ": it takes elements of 16 or 32 bits; ReinterpretCast the tensor")
#define ASCBUILD_RULE_cube_fill_instruction_0(call) ASCBUILD_REQUIRE((space == Space::L1 || (!kIs950 && (space == Space::L0A || space == Space::L0B))), "bad-argument", call ": it fills L1 and, except on ascend950, L0A and L0B")
#define ASCBUILD_RULE_cube_fill_instruction_1(call) ASCBUILD_REQUIRE((repeats <= 32767 && blocks <= 32767 && gap <= 32767), "bad-argument", call ": repeatTimes, blockNum and dstGap are at most 32767")
#define ASCBUILD_RULE_cube_loads_0(call) ASCBUILD_REQUIRE((from == Space::Global ? to == Space::L1 || (!kIs950 && (to == Space::L0A || to == Space::L0B)) : from == Space::L1 && (to == Space::L0A || to == Space::L0B)), "bad-argument", call ": it leads from L1 to L0A or L0B, and from global memory to L1 or, except on ascend950, to those; change the tensors' positions")
#define ASCBUILD_RULE_cube_loads_1(call) ASCBUILD_REQUIRE((bits <= 32), "bad-argument", call ": it does not take 64-bit elements")
#define ASCBUILD_RULE_cube_loads_2(call) ASCBUILD_REQUIRE((!transposes || load.bits == 16), "bad-argument", call ": ifTranspose is only for 16-bit elements; use LoadDataWithTranspose")
#define ASCBUILD_RULE_cube_loads_3(call) ASCBUILD_REQUIRE((kIs950), "bad-argument", call ": LoadData2DParamsV2 does not exist on this SoC; use LoadData2DParams")
#define ASCBUILD_RULE_cube_loads_4(call) ASCBUILD_REQUIRE((params.mStep <= 255 && params.kStep <= 255), "bad-argument", call ": mStep is %ld and kStep %ld; they count fractals, up to 255", static_cast<long>(params.mStep), static_cast<long>(params.kStep))
#define ASCBUILD_RULE_cube_loads_5(call) ASCBUILD_REQUIRE((params.mStep % square.down == 0 && params.kStep % square.across == 0), "bad-argument", call ": to transpose this dtype, mStep must be a multiple of %ld and kStep of %ld; round them up", static_cast<long>(square.down), static_cast<long>(square.across))
#define ASCBUILD_RULE_cube_loads_6(call) ASCBUILD_REQUIRE((!transposes || load.bits >= (kIs950 ? 8 : 16)), "bad-argument", call ": an image of %ld-bit elements can be neither transposed nor loaded into L0B; use LoadDataWithTranspose", static_cast<long>(load.bits))
#define ASCBUILD_RULE_cube_loads_7(call) ASCBUILD_REQUIRE((window.firstColumn % width == 0), "bad-argument", call ": kStartPt is %ld; make it a multiple of %ld", static_cast<long>(window.firstColumn), static_cast<long>(width))
#define ASCBUILD_RULE_cube_loads_8(call) ASCBUILD_REQUIRE((window.firstRow <= 32767 && window.strideW <= 63 && window.strideH <= 63), "bad-argument", call ": mStartPt is at most 32767, and strideW and strideH at most 63")
#define ASCBUILD_RULE_cube_loads_9(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((dstStride != 0 || (transposes ? window.rows : window.columns) <= width), "bad-argument", call ": the result's dstStride is 0; call SetLoadDataRepeatWithStride first") }
#define ASCBUILD_RULE_cube_transposing_0(call) ASCBUILD_REQUIRE((load.to == Space::L0B || (!kIs950 && load.bits != 4)), "bad-argument", call ": on ascend950, and for four-bit elements, it leads only to L0B")
#define ASCBUILD_RULE_cube_image_0(call) ASCBUILD_REQUIRE((height <= 32767 && width <= 32767), "bad-argument", call ": l1H is %ld and l1W %ld; each is at most 32767", static_cast<long>(height), static_cast<long>(width))
#define ASCBUILD_RULE_cube_boundary_0(call) ASCBUILD_REQUIRE((!ascbuild::cube::kIs950), "bad-argument", call ": it does not exist on this SoC")
#define ASCBUILD_RULE_cube_boundary_1(call) ASCBUILD_REQUIRE((boundary == 0 || boundary >= 1024), "bad-argument", call ": the boundary is %ld; give 0 for none, or at least 1024 bytes", static_cast<long>(boundary))
#define ASCBUILD_RULE_cube_mmad_0(call) ASCBUILD_REQUIRE((multiplies<C, A, B>()), "bad-argument", call ": this SoC does not multiply these dtypes; integers sum in int32_t and floats in float")
#define ASCBUILD_RULE_cube_mmad_1(call) ASCBUILD_REQUIRE((!isScaled || isMxElement<A>), "bad-argument", call ": only floats of 4 and 8 bits have scales")
#define ASCBUILD_RULE_cube_mmad_2(call) ASCBUILD_REQUIRE((params.m <= 4095 && params.n <= 4095 && params.k <= 4095), "bad-argument", call ": m is %ld, n %ld and k %ld; each is at most 4095", static_cast<long>(params.m), static_cast<long>(params.n), static_cast<long>(params.k))
#define ASCBUILD_RULE_cube_mmad_3(call) ASCBUILD_REQUIRE((!isScaled || params.k % 64 == 0), "bad-argument", call ": k is %ld; with scales, make it a multiple of 64", static_cast<long>(params.k))
#define ASCBUILD_RULE_cube_mmad_4(call) ASCBUILD_REQUIRE((params.unitFlag != 1 && params.unitFlag <= 3), "bad-argument", call ": unitFlag is %ld; give 0, 2 or 3", static_cast<long>(params.unitFlag))
#define ASCBUILD_RULE_cube_fixpipe_0(call) ASCBUILD_REQUIRE((converts<To, Sum>(u.mode)), "bad-argument", call ": quantPre does not lead from the source's dtype to the destination's on this SoC; it is not deduced, so set it, as to F322F16 for float to half")
#define ASCBUILD_RULE_cube_fixpipe_1(call) ASCBUILD_REQUIRE((!u.splitsChannels || (isSame<To, float> && u.layout == CO2Layout::NZ && u.unitFlag == 0)), "bad-argument", call ": channels are split only for float in NZ, with no unitFlag")
#define ASCBUILD_RULE_cube_fixpipe_2(call) ASCBUILD_REQUIRE((u.to == Space::Global || u.to == Space::L1 || (kIs950 && u.to == Space::Ub)), "bad-argument", call ": it leads to global memory, L1 or, on ascend950, UB")
#define ASCBUILD_RULE_cube_fixpipe_3(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((u.to != Space::L1 || u.mode != NoQuant), "bad-argument", call ": on this SoC what goes to L1 must be converted; set quantPre") }
#define ASCBUILD_RULE_cube_fixpipe_4(call) ASCBUILD_REQUIRE((kIs950 || u.layout != CO2Layout::COLUMN_MAJOR), "bad-argument", call ": this SoC does not turn NZ into DN")
#define ASCBUILD_RULE_cube_fixpipe_5(call) ASCBUILD_REQUIRE((u.n <= kMostColumns), "bad-argument", call ": nSize is %ld, over the limit of 4095", static_cast<long>(u.n))
#define ASCBUILD_RULE_cube_fixpipe_6(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((u.layout == CO2Layout::NZ || u.m <= 8192), "bad-argument", call ": mSize is %ld, over the limit of 8192", static_cast<long>(u.m)) }
#define ASCBUILD_RULE_cube_fixpipe_7(call) ASCBUILD_REQUIRE((u.layout != CO2Layout::NZ || u.n % (u.splitsChannels ? 8 : 16) == 0), "bad-argument", call ": nSize is %ld; for NZ make it a multiple of 16, or of 8 if channels are split", static_cast<long>(u.n))
#define ASCBUILD_RULE_cube_fixpipe_8(call) ASCBUILD_REQUIRE((u.dstStride != 0), "bad-argument", call ": dstStride is 0; give the distance between rows, or for NZ between strips")
#define ASCBUILD_RULE_cube_fixpipe_9(call) ASCBUILD_REQUIRE((u.layout != CO2Layout::ROW_MAJOR || u.m == 1 || u.dstStride >= (u.sharing == 2 ? u.n / 2 : u.n)), "bad-argument", call ": dstStride is %ld, so rows of %ld elements would overlap; give the elements from one row's start to the next", static_cast<long>(u.dstStride), static_cast<long>(u.n))
#define ASCBUILD_RULE_cube_fixpipe_10(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((matrices == 1 || registers.matrices.srcNdStride <= 512), "bad-argument", call ": srcNdStride is %ld; it counts fractals, up to 512", static_cast<long>(registers.matrices.srcNdStride)) }
#define ASCBUILD_RULE_cube_fixpipe_11(call) ASCBUILD_REQUIRE((srcRowStride != 0), "bad-argument", call ": srcNzC0Stride is 0; give 1 to take every row")
#define ASCBUILD_RULE_cube_fixpipe_12(call) ASCBUILD_REQUIRE((u.unitFlag != 1 && u.unitFlag <= 3 && (u.unitFlag == 0 || srcRowStride == 1)), "bad-argument", call ": unitFlag is %ld; give 0, 2 or 3, and 0 if srcNzC0Stride is not 1", static_cast<long>(u.unitFlag))
#define ASCBUILD_RULE_cube_fixpipe_13(call) ASCBUILD_REQUIRE((u.sharing == 0 || (u.sharing == 1 ? u.m % 2 == 0 : u.sharing == 2 && u.n % 32 == 0)), "bad-argument", call ": dualDstCtl is %ld; 1 needs an even mSize, and 2 an nSize that is a multiple of 32", static_cast<long>(u.sharing))
#define ASCBUILD_RULE_cube_fixpipe_14(call) ASCBUILD_REQUIRE((u.sharing == 0 || (u.mode == NoQuant && !u.relu && u.layout != CO2Layout::COLUMN_MAJOR)), "bad-argument", call ": with dualDstCtl there is no quantPre, no ReLU and no DN")
#define ASCBUILD_RULE_cube_fixpipe_15(call) ASCBUILD_REQUIRE((parameters == nullptr || isByColumn(u.mode)), "bad-argument", call ": with a cbufWorkspace, quantPre must be a mode that has a parameter for each column, such as VDEQF16")
#define ASCBUILD_RULE_cube_fixpipe_16(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((position != TPosition::MAX), "bad-argument", call ": the destination was never given a buffer; get it on the cube core too") }
#define ASCBUILD_RULE_cube_fixpipe_17(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((config.isToUB == (spaceAt(position) == Space::Ub)), "bad-argument", call ": the config's isToUB chooses between UB and L1, and the destination lies in the other; give a FixpipeConfig that fits") }

#define ASCBUILD_CONSTRAINTS_DataCopy_cut ASCBUILD_RULE_cube_strips_0("DataCopy") ASCBUILD_RULE_cube_strips_1("DataCopy") ASCBUILD_RULE_cube_strips_2("DataCopy") ASCBUILD_RULE_cube_strips_3("DataCopy") ASCBUILD_RULE_cube_strips_4("DataCopy") ASCBUILD_RULE_cube_strips_5("DataCopy")
#define ASCBUILD_CONSTRAINTS_DataCopy_widened ASCBUILD_RULE_cube_strips_6("DataCopy")
#define ASCBUILD_CONSTRAINTS_Fill_typed ASCBUILD_RULE_cube_fill_0("Fill") ASCBUILD_RULE_cube_fill_1("Fill")
#define ASCBUILD_CONSTRAINTS_InitConstValue_typed ASCBUILD_RULE_cube_fill_0("InitConstValue") ASCBUILD_RULE_cube_fill_1("InitConstValue")
#define ASCBUILD_CONSTRAINTS_InitConstValue_any ASCBUILD_RULE_cube_fill_instruction_0("InitConstValue") ASCBUILD_RULE_cube_fill_instruction_1("InitConstValue")
#define ASCBUILD_CONSTRAINTS_LoadData_route ASCBUILD_RULE_cube_loads_0("LoadData") ASCBUILD_RULE_cube_loads_1("LoadData")
#define ASCBUILD_CONSTRAINTS_LoadData_series ASCBUILD_RULE_cube_loads_2("LoadData")
#define ASCBUILD_CONSTRAINTS_LoadData_rectangle ASCBUILD_RULE_cube_loads_3("LoadData") ASCBUILD_RULE_cube_loads_4("LoadData") ASCBUILD_RULE_cube_loads_5("LoadData")
#define ASCBUILD_CONSTRAINTS_LoadData_image ASCBUILD_RULE_cube_loads_6("LoadData") ASCBUILD_RULE_cube_loads_7("LoadData") ASCBUILD_RULE_cube_loads_8("LoadData") ASCBUILD_RULE_cube_loads_9("LoadData")
#define ASCBUILD_CONSTRAINTS_LoadDataWithTranspose_any ASCBUILD_RULE_cube_transposing_0("LoadDataWithTranspose")
#define ASCBUILD_CONSTRAINTS_SetFmatrix_any ASCBUILD_RULE_cube_image_0("SetFmatrix")
#define ASCBUILD_CONSTRAINTS_SetLoadDataBoundary_any ASCBUILD_RULE_cube_boundary_0("SetLoadDataBoundary") ASCBUILD_RULE_cube_boundary_1("SetLoadDataBoundary")
#define ASCBUILD_CONSTRAINTS_Mmad_any ASCBUILD_RULE_cube_mmad_0("Mmad") ASCBUILD_RULE_cube_mmad_1("Mmad") ASCBUILD_RULE_cube_mmad_2("Mmad") ASCBUILD_RULE_cube_mmad_3("Mmad") ASCBUILD_RULE_cube_mmad_4("Mmad")
#define ASCBUILD_CONSTRAINTS_Fixpipe_typed ASCBUILD_RULE_cube_fixpipe_0("Fixpipe") ASCBUILD_RULE_cube_fixpipe_1("Fixpipe")
#define ASCBUILD_CONSTRAINTS_Fixpipe_any ASCBUILD_RULE_cube_fixpipe_2("Fixpipe") ASCBUILD_RULE_cube_fixpipe_3("Fixpipe") ASCBUILD_RULE_cube_fixpipe_4("Fixpipe") ASCBUILD_RULE_cube_fixpipe_5("Fixpipe") ASCBUILD_RULE_cube_fixpipe_6("Fixpipe") ASCBUILD_RULE_cube_fixpipe_7("Fixpipe") ASCBUILD_RULE_cube_fixpipe_8("Fixpipe") ASCBUILD_RULE_cube_fixpipe_9("Fixpipe") ASCBUILD_RULE_cube_fixpipe_10("Fixpipe") ASCBUILD_RULE_cube_fixpipe_11("Fixpipe") ASCBUILD_RULE_cube_fixpipe_12("Fixpipe") ASCBUILD_RULE_cube_fixpipe_13("Fixpipe") ASCBUILD_RULE_cube_fixpipe_14("Fixpipe")
#define ASCBUILD_CONSTRAINTS_Fixpipe_workspace ASCBUILD_RULE_cube_fixpipe_15("Fixpipe")
#define ASCBUILD_CONSTRAINTS_Fixpipe_configured ASCBUILD_RULE_cube_fixpipe_16("Fixpipe") ASCBUILD_RULE_cube_fixpipe_17("Fixpipe")
