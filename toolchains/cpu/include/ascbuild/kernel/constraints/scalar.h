// Generated from toolchains/cpu/constraints/scalar.toml.
// clang-format off
#pragma once

#include <ascbuild/kernel/constraints.h>

#define ASCBUILD_RULE_scalar_static_tensor_0(call) ASCBUILD_REQUIRE((space != Space::Global && position != TPosition::MAX), "bad-argument", call ": GM and MAX are no places in a core; use VECIN, VECOUT or VECCALC")
#define ASCBUILD_RULE_scalar_static_tensor_1(call) ASCBUILD_REQUIRE((address % 32 == 0), "ub-misaligned", call ": the address %ld is not a multiple of 32 bytes; round it up", static_cast<long>(address))
#define ASCBUILD_RULE_scalar_static_tensor_2(call) ASCBUILD_REQUIRE((address + bytes <= capacity), "ub-out-of-bounds", call ": %ld bytes from address %ld pass the end of UB, at %ld; the size counts elements", static_cast<long>(bytes), static_cast<long>(address), static_cast<long>(capacity))
#define ASCBUILD_RULE_scalar_static_tensor_3(call) ASCBUILD_REQUIRE((address % 32 == 0), "misaligned", call ": the address %ld is not a multiple of 32 bytes; round it up", static_cast<long>(address))
#define ASCBUILD_RULE_scalar_static_tensor_4(call) ASCBUILD_REQUIRE((address <= memoryBytes(space)), "memory-exhausted", call ": the address %ld lies past the end of its memory, at %ld; use smaller tiles", static_cast<long>(address), static_cast<long>(memoryBytes(space)))
#define ASCBUILD_RULE_scalar_control_bits_0(call) static_assert(0 <= first && first <= last && last < 64, call ": it takes a range of bits from 0 to 63, the lower one first");
#define ASCBUILD_RULE_scalar_control_fields_0(call) static_assert(::ascbuild::classic::Control::isField(first, last), call ": a kernel may set bit 48, and on ascend950 also bits 6 to 10, or one of 45, 50, 53, 59 and 60");
#define ASCBUILD_RULE_scalar_control_value_0(call) ASCBUILD_REQUIRE((value >> (last - first) >> 1 == 0), "bad-argument", call ": %ld does not fit in bits %ld to %ld, and would set others; pass only the field's own value", static_cast<long>(value), static_cast<long>(first), static_cast<long>(last))
#define ASCBUILD_RULE_scalar_shape_0(call) ASCBUILD_REQUIRE((rank <= K_MAX_DIM && originalRank <= K_MAX_DIM), "bad-argument", call ": a shape has at most 8 dimensions; merge some")
#define ASCBUILD_RULE_scalar_tensor_list_0(call) ASCBUILD_REQUIRE((count == held_ && bytes == 8 * (addresses_ + held_)), "bad-argument", call ": this list has %ld tensors in %ld bytes; pass those figures, or none", static_cast<long>(held_), static_cast<long>(8 * (addresses_ + held_)))
#define ASCBUILD_RULE_scalar_tensor_list_1(call) ASCBUILD_REQUIRE((words_.data() != nullptr), "bad-argument", call ": it has been given no list; call Init first")
#define ASCBUILD_RULE_scalar_tensor_list_2(call) ASCBUILD_REQUIRE((index < held_), "bad-argument", call ": tensor %ld of a list of %ld is asked for; stay below its length", static_cast<long>(index), static_cast<long>(held_))
#define ASCBUILD_RULE_scalar_tensor_list_3(call) ASCBUILD_REQUIRE((description.shape_ != nullptr || rank_ == 0), "bad-argument", call ": GetDesc has nowhere to put the shape; call SetShapeAddr on the TensorDesc first")
#define ASCBUILD_RULE_scalar_mutex_0(call) static_assert(pipe != PIPE_ALL, call ": a mutex is held by one pipe; name it, or use PipeBarrier<PIPE_ALL>");
#define ASCBUILD_RULE_scalar_mutex_1(call) ASCBUILD_REQUIRE((id < kCount), "bad-argument", call ": mutex ID %ld is not between 0 and 31; take one from AllocMutexID", static_cast<long>(id))
#define ASCBUILD_RULE_scalar_lock_0(call) ASCBUILD_REQUIRE((!mutex.locked), "deadlock", call ": mutex %ld is locked again before it is unlocked; put Unlock between the two", static_cast<long>(id))
#define ASCBUILD_RULE_scalar_unlock_0(call) ASCBUILD_REQUIRE((mutex.locked && mutex.holder == pipe), "bad-argument", call ": mutex %ld is unlocked by a pipe that has not locked it; Lock it first, on the same pipe", static_cast<long>(id))
#define ASCBUILD_RULE_scalar_mutex_ids_0(call) ASCBUILD_REQUIRE((id < Mutex::kAllocatable), "events-exhausted", call ": all 28 mutex IDs are taken; ReleaseMutexID one")
#define ASCBUILD_RULE_scalar_mutex_release_0(call) ASCBUILD_REQUIRE((id < Mutex::kCount && Mutex::find(id).allocated), "bad-argument", call ": mutex ID %ld is not allocated; release each ID from AllocMutexID once", static_cast<long>(id))
#define ASCBUILD_RULE_scalar_printing_0(call) ASCBUILD_REQUIRE((conversions == count), "bad-argument", call ": the format takes %ld values, and is given %ld; give one for each conversion", static_cast<long>(conversions), static_cast<long>(count))
#define ASCBUILD_RULE_scalar_printing_1(call) ASCBUILD_REQUIRE((values[conversions].suits(*letter)), "bad-argument", call ": value %ld does not suit its conversion; use %%f for a float, %%s for a string, and %%d, %%u or %%x for an integer", static_cast<long>(conversions + 1))
#define ASCBUILD_RULE_scalar_dump_0(call) static_assert(!isSame<T, double>, call ": it cannot print double; ReinterpretCast the tensor to uint64_t");
#define ASCBUILD_RULE_scalar_register_dump_0(call) ASCBUILD_REQUIRE((count * sizeof(T) <= sizeof values), "bad-argument", call ": %ld elements are more than the register holds", static_cast<long>(count))
#define ASCBUILD_RULE_scalar_stamps_0(call) ASCBUILD_REQUIRE((index <= 4095), "bad-argument", call ": the index %ld does not fit its 12 bits", static_cast<long>(index))
#define ASCBUILD_RULE_scalar_extremes_0(call) static_assert(is_same_v<T, U>, call ": it takes two values of one type; cast one of them");
#define ASCBUILD_RULE_scalar_magnitude_0(call) static_assert(is_one_of_v<T, int8_t, int16_t, int32_t, int64_t, float>, call ": it takes a signed integer or a float; cast the value");
#define ASCBUILD_RULE_scalar_root_0(call) static_assert(is_one_of_v<T, float, int64_t>, call ": it takes float or int64_t; cast the value");
#define ASCBUILD_RULE_scalar_root_1(call) ASCBUILD_REQUIRE((!(value < 0)), "bad-argument", call ": the root of a negative value is undefined; test for it first")
#define ASCBUILD_RULE_scalar_tuple_0(call) static_assert(sizeof...(Rest) < 64, call ": it holds at most 64 values; nest tuples");
#define ASCBUILD_RULE_scalar_tuple_1(call) static_assert(!::ascbuild::classic::isArray<First>, call ": it cannot hold an array; hold a pointer");

#define ASCBUILD_CONSTRAINTS_LocalTensor_any ASCBUILD_RULE_scalar_static_tensor_0("LocalTensor")
#define ASCBUILD_CONSTRAINTS_LocalTensor_ub ASCBUILD_RULE_scalar_static_tensor_1("LocalTensor") ASCBUILD_RULE_scalar_static_tensor_2("LocalTensor")
#define ASCBUILD_CONSTRAINTS_LocalTensor_cube ASCBUILD_RULE_scalar_static_tensor_3("LocalTensor") ASCBUILD_RULE_scalar_static_tensor_4("LocalTensor")
#define ASCBUILD_CONSTRAINTS_GetCtrlSpr_bits ASCBUILD_RULE_scalar_control_bits_0("GetCtrlSpr")
#define ASCBUILD_CONSTRAINTS_SetCtrlSpr_bits ASCBUILD_RULE_scalar_control_bits_0("SetCtrlSpr")
#define ASCBUILD_CONSTRAINTS_ResetCtrlSpr_bits ASCBUILD_RULE_scalar_control_bits_0("ResetCtrlSpr")
#define ASCBUILD_CONSTRAINTS_SetCtrlSpr_field ASCBUILD_RULE_scalar_control_fields_0("SetCtrlSpr")
#define ASCBUILD_CONSTRAINTS_ResetCtrlSpr_field ASCBUILD_RULE_scalar_control_fields_0("ResetCtrlSpr")
#define ASCBUILD_CONSTRAINTS_SetCtrlSpr_any ASCBUILD_RULE_scalar_control_value_0("SetCtrlSpr")
#define ASCBUILD_CONSTRAINTS_ShapeInfo_any ASCBUILD_RULE_scalar_shape_0("ShapeInfo")
#define ASCBUILD_CONSTRAINTS_ListTensorDesc_measured ASCBUILD_RULE_scalar_tensor_list_0("ListTensorDesc")
#define ASCBUILD_CONSTRAINTS_ListTensorDesc_indexed ASCBUILD_RULE_scalar_tensor_list_1("ListTensorDesc") ASCBUILD_RULE_scalar_tensor_list_2("ListTensorDesc")
#define ASCBUILD_CONSTRAINTS_ListTensorDesc_described ASCBUILD_RULE_scalar_tensor_list_3("ListTensorDesc")
#define ASCBUILD_CONSTRAINTS_Mutex_Lock_any ASCBUILD_RULE_scalar_mutex_0("Mutex::Lock") ASCBUILD_RULE_scalar_mutex_1("Mutex::Lock")
#define ASCBUILD_CONSTRAINTS_Mutex_Unlock_any ASCBUILD_RULE_scalar_mutex_0("Mutex::Unlock") ASCBUILD_RULE_scalar_mutex_1("Mutex::Unlock")
#define ASCBUILD_CONSTRAINTS_Mutex_Lock_state ASCBUILD_RULE_scalar_lock_0("Mutex::Lock")
#define ASCBUILD_CONSTRAINTS_Mutex_Unlock_state ASCBUILD_RULE_scalar_unlock_0("Mutex::Unlock")
#define ASCBUILD_CONSTRAINTS_AllocMutexID_any ASCBUILD_RULE_scalar_mutex_ids_0("AllocMutexID")
#define ASCBUILD_CONSTRAINTS_ReleaseMutexID_any ASCBUILD_RULE_scalar_mutex_release_0("ReleaseMutexID")
#define ASCBUILD_CONSTRAINTS_printf_all ASCBUILD_RULE_scalar_printing_0("printf")
#define ASCBUILD_CONSTRAINTS_printf_each ASCBUILD_RULE_scalar_printing_1("printf")
#define ASCBUILD_CONSTRAINTS_DumpTensor_elements ASCBUILD_RULE_scalar_dump_0("DumpTensor")
#define ASCBUILD_CONSTRAINTS_asc_dump_register ASCBUILD_RULE_scalar_register_dump_0("asc_dump")
#define ASCBUILD_CONSTRAINTS_MarkStamp_any ASCBUILD_RULE_scalar_stamps_0("MarkStamp")
#define ASCBUILD_CONSTRAINTS_Std_max_any ASCBUILD_RULE_scalar_extremes_0("Std::max")
#define ASCBUILD_CONSTRAINTS_Std_min_any ASCBUILD_RULE_scalar_extremes_0("Std::min")
#define ASCBUILD_CONSTRAINTS_Std_abs_any ASCBUILD_RULE_scalar_magnitude_0("Std::abs")
#define ASCBUILD_CONSTRAINTS_Std_sqrt_any ASCBUILD_RULE_scalar_root_0("Std::sqrt")
#define ASCBUILD_CONSTRAINTS_Std_sqrt_value ASCBUILD_RULE_scalar_root_1("Std::sqrt")
#define ASCBUILD_CONSTRAINTS_Std_tuple_any ASCBUILD_RULE_scalar_tuple_0("Std::tuple") ASCBUILD_RULE_scalar_tuple_1("Std::tuple")
