// Generated from toolchains/cpu/constraints/resources.toml.
// clang-format off
#pragma once

#include <ascbuild/kernel/constraints.h>

#define ASCBUILD_RULE_resources_buffers_0(call) ASCBUILD_REQUIRE((used_ + count <= maxBuffers_), "ub-exhausted", call ": a TPipe gives out at most 64 buffers, and a TBufPool as many as its second template argument, here %ld buffers; merge some", static_cast<long>(maxBuffers_))
#define ASCBUILD_RULE_resources_buffers_1(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((queueBuffers_ <= 32), "events-exhausted", call ": each buffer of a queue keeps one of the core's 32 mutexes, and this makes %ld; merge some, or use a TBuf", static_cast<long>(queueBuffers_)) }
#define ASCBUILD_RULE_resources_buffers_2(call) ASCBUILD_REQUIRE((AscendC::TQueConfig::expects(mask, count, bytes)), "bad-argument", call ": the queue's TQueConfig names another bufferNumber or bufferLen; make them %ld and %ld, or 0", static_cast<long>(count), static_cast<long>(bytes))
#define ASCBUILD_RULE_resources_buffers_3(call) ASCBUILD_REQUIRE((address % 32 == 0), "ub-misaligned", call ": a buffer's address %ld is not a multiple of 32 bytes; round it up", static_cast<long>(address))
#define ASCBUILD_RULE_resources_buffers_4(call) ASCBUILD_REQUIRE((address + bytes <= memoryBytes(space)), "ub-exhausted", call ": a buffer of %ld bytes at %ld passes the end of its memory; move it, or use smaller tiles", static_cast<long>(bytes), static_cast<long>(address))
#define ASCBUILD_RULE_resources_pools_0(call) ASCBUILD_REQUIRE((bytes <= shared.end_ - shared.start_), "ub-exhausted", call ": a pool of %ld bytes cannot share one of %ld; make the larger one first", static_cast<long>(bytes), static_cast<long>(shared.end_ - shared.start_))
#define ASCBUILD_RULE_resources_pools_1(call) ASCBUILD_REQUIRE((pool.space_ == shared.space_), "bad-argument", call ": pools that share lie in the same memory; give both the same position")
#define ASCBUILD_RULE_resources_pool_0(call) static_assert(bufferCount <= 16, call ": a pool has at most 16 buffers");
#define ASCBUILD_RULE_resources_pool_1(call) static_assert(GetPhyType(position) == Hardware::UB || GetPhyType(position) == Hardware::L1, call ": it lies in UB or L1");
#define ASCBUILD_RULE_resources_custom_pool_0(call) ASCBUILD_REQUIRE((count <= capacity), "ub-exhausted", call ": the pool has room for %ld buffers, and this makes %ld; raise BUFID_SIZE", static_cast<long>(capacity), static_cast<long>(count))
#define ASCBUILD_RULE_resources_custom_buffers_0(call) ASCBUILD_REQUIRE((count == 1), "bad-argument", call ": a TBuf has one buffer, not %ld", static_cast<long>(count))
#define ASCBUILD_RULE_resources_event_alloc_0(call) ASCBUILD_REQUIRE((id < ascbuild::classic::kEventIds), "events-exhausted", call ": all 8 IDs of this event are taken, by the kernel or its queues; ReleaseEventID one")
#define ASCBUILD_RULE_resources_event_release_0(call) ASCBUILD_REQUIRE((id >= 0 && id < ascbuild::classic::kEventIds), "bad-argument", call ": event ID %ld is not between 0 and 7; pass the one from AllocEventID", static_cast<long>(id))
#define ASCBUILD_RULE_resources_queue_depth_0(call) static_assert(depth != 0, call ": on a queue of depth 0, pass the tensor as the argument");
#define ASCBUILD_RULE_resources_queue_depth_1(call) static_assert(depth == 0, call ": only a queue of depth 0 takes the tensor as the argument; use the one that is returned");
#define ASCBUILD_RULE_resources_queue_routes_0(call) static_assert(depth != 0, call ": a queue of depth 0 takes no positions; drop them");
#define ASCBUILD_RULE_resources_queue_routes_1(call) static_assert(ascbuild::classic::isThroughUb(userFrom, userTo), call ": the positions lead from GM to UB, within UB, or from UB to GM");
#define ASCBUILD_RULE_resources_queue_queries_0(call) static_assert(depth != 0, call ": a queue of depth 0 does not have this call");
#define ASCBUILD_RULE_resources_allocator_alloc_0(call) static_assert(GetPhyType(position) == memory, call ": the position lies in the allocator's memory; for UB use VECIN, VECOUT or VECCALC");
#define ASCBUILD_RULE_resources_flags_0(call) ASCBUILD_REQUIRE((id >= 0 && id < ascbuild::classic::kEventIds), "bad-argument", call ": event ID %ld is not between 0 and 7; take one from FetchEventID", static_cast<long>(id))
#define ASCBUILD_RULE_resources_queue_sync_0(call) static_assert(from != to && from != PIPE_ALL && to != PIPE_ALL, call ": a flag goes from one pipe to another; within one, use PipeBarrier");
#define ASCBUILD_RULE_resources_barrier_0(call) static_assert(!(::ascbuild::classic::kIs950 || ::ascbuild::classic::kIs910) || (pipe != PIPE_S), call ": the scalar pipe keeps its own order, and has no barrier; drop the call");
#define ASCBUILD_RULE_resources_sync_all_0(call) if constexpr (::ascbuild::classic::kIs310b || ::ascbuild::classic::kIs310p) { ASCBUILD_REQUIRE((false), "bad-argument", call ": this SoC has no hardware to synchronise its cores; on ascend310p, pass the two workspaces") }
#define ASCBUILD_RULE_resources_sync_all_1(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((ascbuild::classic::mayMeet(site)), "bad-argument", call ": a kernel of this type runs without the hardware that synchronises cores; declare KERNEL_TYPE_MIX_AIV_1_0") }
#define ASCBUILD_RULE_resources_sync_all_2(call) ASCBUILD_REQUIRE((isAIVOnly || ascbuild::hasCubeCores()), "bad-argument", call ": it would wait for ever for cube cores, which the kernel's type does not start; drop the `false`")
#define ASCBUILD_RULE_resources_sync_all_3(call) ASCBUILD_REQUIRE((isAIVOnly || ascbuild::running->mix.vectors != 0), "bad-argument", call ": it would wait for ever for vector cores, which the kernel's type does not start; use CrossCoreSetFlag in mode 0")
#define ASCBUILD_RULE_resources_sync_all_4(call) static_assert(!(::ascbuild::classic::kIs910) || (config.triggerPipe == PIPE_ALL && config.waitPipe == PIPE_ALL), call ": only ascend950 takes a SyncAllConfig; drop it");
#define ASCBUILD_RULE_resources_sync_all_5(call) static_assert(!(::ascbuild::classic::kIs950) || (config.triggerPipe >= PIPE_MTE2 && config.triggerPipe <= PIPE_ALL && config.waitPipe >= PIPE_MTE2 && config.waitPipe <= PIPE_ALL), call ": a SyncAllConfig names PIPE_MTE2, PIPE_MTE3 or PIPE_ALL");
#define ASCBUILD_RULE_resources_sync_all_6(call) ASCBUILD_REQUIRE((ascbuild::classic::unmetFlag(ascbuild::classic::UnmetFlags::kOfSyncAll).count == 0), "bad-argument", call ": it uses flag 14 between the cores, which this core has set; give CrossCoreSetFlag an ID below 11")
#define ASCBUILD_RULE_resources_sync_all_7(call) ASCBUILD_REQUIRE((usedCores >= 0 && usedCores <= GetBlockNum() * GetTaskRatio()), "bad-argument", call ": %ld cores cannot meet in a launch of %ld; pass at most GetBlockNum()", static_cast<long>(usedCores), static_cast<long>(GetBlockNum() * GetTaskRatio()))
#define ASCBUILD_RULE_resources_core_flags_0(call) if constexpr (::ascbuild::classic::kIs310b || ::ascbuild::classic::kIs310p) { ASCBUILD_REQUIRE((false), "bad-argument", call ": this SoC has no flags between cores; on ascend310p, use SyncAll with its two workspaces") }
#define ASCBUILD_RULE_resources_core_flags_1(call) if constexpr (::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((ascbuild::classic::mayMeet(site)), "bad-argument", call ": a kernel of this type runs without the hardware that synchronises cores; declare KERNEL_TYPE_MIX_AIV_1_0") }
#define ASCBUILD_RULE_resources_core_flags_2(call) if constexpr (::ascbuild::classic::kIs950) { ASCBUILD_REQUIRE((mode != 4 || id < (onCube() ? 32 : 16)), "bad-argument", call ": in mode 4 a cube core has the IDs 0 to 31, and a vector core 0 to 15, not %ld", static_cast<long>(id)) }
#define ASCBUILD_RULE_resources_core_flag_set_0(call) static_assert(!(::ascbuild::classic::kIs950) || (mode <= 2 || mode == 4), call ": the mode is 0, 1, 2 or 4");
#define ASCBUILD_RULE_resources_core_flag_set_1(call) static_assert(!(::ascbuild::classic::kIs910) || (mode <= 2), call ": the mode is 0, 1 or 2 on this SoC");
#define ASCBUILD_RULE_resources_core_flag_set_2(call) ASCBUILD_REQUIRE((mode == 0 || vectorsPerCube() != 0), "bad-argument", call ": mode %ld joins the cores of one AI core; declare __mix__(1, 2) or KERNEL_TYPE_MIX_AIC_1_2", static_cast<long>(mode))
#define ASCBUILD_RULE_resources_core_flag_set_3(call) static_assert((pipe != PIPE_S || mode == 4) && pipe != PIPE_ALL, call ": it takes neither PIPE_S nor PIPE_ALL; name the pipe whose work the other cores wait for");
#define ASCBUILD_RULE_resources_core_flag_set_4(call) ASCBUILD_REQUIRE((mode != 0 || unmet.count < 15), "bad-argument", call ": a flag counts only to 15; call CrossCoreWaitFlag before setting it again")
#define ASCBUILD_RULE_resources_core_flag_wait_0(call) static_assert(!(::ascbuild::classic::kIs950) || (pipe != PIPE_ALL), call ": it does not take PIPE_ALL; name no pipe to hold up all of them");
#define ASCBUILD_RULE_resources_block_events_0(call) ASCBUILD_REQUIRE((!kIs310b), "bad-argument", call ": this SoC has one core, and neither IBSet nor IBWait")
#define ASCBUILD_RULE_resources_block_events_1(call) ASCBUILD_REQUIRE((0 <= block && block < cores && event >= 0), "bad-argument", call ": IBSet or IBWait names block %ld of %ld, and event %ld; count both from 0", static_cast<long>(block), static_cast<long>(cores), static_cast<long>(event))
#define ASCBUILD_RULE_resources_turns_0(call) ASCBUILD_REQUIRE((!classic::kIs310b), "bad-argument", call ": this SoC has one core, and no such call")
#define ASCBUILD_RULE_resources_turn_pairs_0(call) ASCBUILD_REQUIRE((coreState<Turns>().areSetUp), "bad-argument", call ": its workspaces are not set up; call InitDetermineComputeWorkspace first")
#define ASCBUILD_RULE_resources_group_barrier_0(call) static_assert(mode == PipeMode::MTE3_MODE, call ": its mode is MTE3_MODE");
#define ASCBUILD_RULE_resources_group_barrier_1(call) ASCBUILD_REQUIRE((arrivers >= 1 && waiters >= 1 && lines() <= GetBlockNum()), "bad-argument", call ": its groups have %ld and %ld cores; give each from 1 to %ld", static_cast<long>(arrivers), static_cast<long>(waiters), static_cast<long>(GetBlockNum()))
#define ASCBUILD_RULE_resources_group_members_0(call) ASCBUILD_REQUIRE((index < members), "bad-argument", call ": index %ld is not that of one of the group's %ld cores; count within the group", static_cast<long>(index), static_cast<long>(members))
#define ASCBUILD_RULE_resources_early_start_0(call) static_assert(pipe == PIPE_S || pipe == PIPE_V || pipe == PIPE_MTE2 || pipe == PIPE_MTE3, call ": its first pipe is one of a vector core's");
#define ASCBUILD_RULE_resources_cache_0(call) if constexpr (::ascbuild::classic::kIs310p) { ASCBUILD_REQUIRE((false), "bad-argument", call ": this SoC has only the form with no DcciDst; drop that") }
#define ASCBUILD_RULE_resources_cache_1(call) if constexpr (::ascbuild::classic::kIs910 || ::ascbuild::classic::kIs310b) { ASCBUILD_REQUIRE((memory != DcciDst::CACHELINE_ATOMIC), "bad-argument", call ": this SoC does not have CACHELINE_ATOMIC; use CACHELINE_OUT") }
#define ASCBUILD_RULE_resources_cache_preload_0(call) static_assert(!(::ascbuild::classic::kIs950) || (ascbuild::isOneOf<T, int16_t, int64_t>), call ": the offset is an int16_t or an int64_t; cast it");
#define ASCBUILD_RULE_resources_code_preload_0(call) if constexpr (::ascbuild::classic::kIs950 || ::ascbuild::classic::kIs910) { ASCBUILD_REQUIRE((length >= 0 && length < 8), "bad-argument", call ": %ld times 2 KB is not less than a vector core's instruction cache; pass at most 7", static_cast<long>(length)) }
#define ASCBUILD_RULE_resources_bypass_0(call) static_assert(ascbuild::isInteger<T>, call ": it takes only integers; cast the pointer to an integer of the same size");
#define ASCBUILD_RULE_resources_bits_0(call) static_assert(bit == 0 || bit == 1, call ": the bit to look for is 0 or 1");
#define ASCBUILD_RULE_resources_scalar_cast_0(call) static_assert(ascbuild::isSame<From, float> && ascbuild::isOneOf<To, half, int32_t>, call ": it converts only float, to half or int32_t");
#define ASCBUILD_RULE_resources_scalar_cast_1(call) static_assert(ascbuild::isSame<To, half> ? mode == RoundMode::CAST_ODD : mode == RoundMode::CAST_ROUND || mode == RoundMode::CAST_CEIL || mode == RoundMode::CAST_FLOOR || mode == RoundMode::CAST_RINT, call ": half takes CAST_ODD, and int32_t takes CAST_ROUND, CAST_CEIL, CAST_FLOOR or CAST_RINT");
#define ASCBUILD_RULE_resources_limits_0(call) static_assert(sizeof(T) <= 4, call ": it takes no 64-bit type; use a constant such as INT64_MAX");
#define ASCBUILD_RULE_resources_float_limits_0(call) static_assert(ascbuild::isOneOf<T, half, bfloat16_t, float>, call ": it takes only half, bfloat16_t and float");

#define ASCBUILD_CONSTRAINTS_TPipe_InitBuffer_any ASCBUILD_RULE_resources_buffers_0("TPipe::InitBuffer")
#define ASCBUILD_CONSTRAINTS_TPipe_InitBuffer_queue ASCBUILD_RULE_resources_buffers_1("TPipe::InitBuffer") ASCBUILD_RULE_resources_buffers_2("TPipe::InitBuffer")
#define ASCBUILD_CONSTRAINTS_TPipe_InitBuffer_placed ASCBUILD_RULE_resources_buffers_3("TPipe::InitBuffer") ASCBUILD_RULE_resources_buffers_4("TPipe::InitBuffer")
#define ASCBUILD_CONSTRAINTS_TPipe_InitBufPool_shared ASCBUILD_RULE_resources_pools_0("TPipe::InitBufPool") ASCBUILD_RULE_resources_pools_1("TPipe::InitBufPool")
#define ASCBUILD_CONSTRAINTS_TBufPool_any ASCBUILD_RULE_resources_pool_0("TBufPool") ASCBUILD_RULE_resources_pool_1("TBufPool")
#define ASCBUILD_CONSTRAINTS_EXTERN_IMPL_BUFPOOL_counted ASCBUILD_RULE_resources_custom_pool_0("EXTERN_IMPL_BUFPOOL")
#define ASCBUILD_CONSTRAINTS_TQue_InitStartBufHandle_scratch ASCBUILD_RULE_resources_custom_buffers_0("TQue::InitStartBufHandle")
#define ASCBUILD_CONSTRAINTS_TPipe_AllocEventID_any ASCBUILD_RULE_resources_event_alloc_0("TPipe::AllocEventID")
#define ASCBUILD_CONSTRAINTS_TPipe_ReleaseEventID_any ASCBUILD_RULE_resources_event_release_0("TPipe::ReleaseEventID")
#define ASCBUILD_CONSTRAINTS_TQue_AllocTensor_returning ASCBUILD_RULE_resources_queue_depth_0("TQue::AllocTensor")
#define ASCBUILD_CONSTRAINTS_TQue_DeQue_returning ASCBUILD_RULE_resources_queue_depth_0("TQue::DeQue")
#define ASCBUILD_CONSTRAINTS_TQue_AllocTensor_in_place ASCBUILD_RULE_resources_queue_depth_1("TQue::AllocTensor")
#define ASCBUILD_CONSTRAINTS_TQue_DeQue_in_place ASCBUILD_RULE_resources_queue_depth_1("TQue::DeQue")
#define ASCBUILD_CONSTRAINTS_TQue_EnQue_routed ASCBUILD_RULE_resources_queue_routes_0("TQue::EnQue") ASCBUILD_RULE_resources_queue_routes_1("TQue::EnQue")
#define ASCBUILD_CONSTRAINTS_TQue_DeQue_routed ASCBUILD_RULE_resources_queue_routes_0("TQue::DeQue") ASCBUILD_RULE_resources_queue_routes_1("TQue::DeQue")
#define ASCBUILD_CONSTRAINTS_TQue_VacantInQue_any ASCBUILD_RULE_resources_queue_queries_0("TQue::VacantInQue")
#define ASCBUILD_CONSTRAINTS_TQue_HasTensorInQue_any ASCBUILD_RULE_resources_queue_queries_0("TQue::HasTensorInQue")
#define ASCBUILD_CONSTRAINTS_TQue_GetTensorCountInQue_any ASCBUILD_RULE_resources_queue_queries_0("TQue::GetTensorCountInQue")
#define ASCBUILD_CONSTRAINTS_TQue_HasIdleBuffer_any ASCBUILD_RULE_resources_queue_queries_0("TQue::HasIdleBuffer")
#define ASCBUILD_CONSTRAINTS_TQue_FreeAllEvent_any ASCBUILD_RULE_resources_queue_queries_0("TQue::FreeAllEvent")
#define ASCBUILD_CONSTRAINTS_LocalMemAllocator_Alloc_any ASCBUILD_RULE_resources_allocator_alloc_0("LocalMemAllocator::Alloc")
#define ASCBUILD_CONSTRAINTS_SetFlag_any ASCBUILD_RULE_resources_flags_0("SetFlag")
#define ASCBUILD_CONSTRAINTS_WaitFlag_any ASCBUILD_RULE_resources_flags_0("WaitFlag")
#define ASCBUILD_CONSTRAINTS_TQueSync_SetFlag_any ASCBUILD_RULE_resources_queue_sync_0("TQueSync::SetFlag")
#define ASCBUILD_CONSTRAINTS_TQueSync_WaitFlag_any ASCBUILD_RULE_resources_queue_sync_0("TQueSync::WaitFlag")
#define ASCBUILD_CONSTRAINTS_PipeBarrier_any ASCBUILD_RULE_resources_barrier_0("PipeBarrier")
#define ASCBUILD_CONSTRAINTS_SyncAll_hardware ASCBUILD_RULE_resources_sync_all_0("SyncAll") ASCBUILD_RULE_resources_sync_all_1("SyncAll") ASCBUILD_RULE_resources_sync_all_2("SyncAll") ASCBUILD_RULE_resources_sync_all_3("SyncAll") ASCBUILD_RULE_resources_sync_all_4("SyncAll") ASCBUILD_RULE_resources_sync_all_5("SyncAll") ASCBUILD_RULE_resources_sync_all_6("SyncAll")
#define ASCBUILD_CONSTRAINTS_SyncAll_software ASCBUILD_RULE_resources_sync_all_7("SyncAll")
#define ASCBUILD_CONSTRAINTS_CrossCoreSetFlag_running ASCBUILD_RULE_resources_core_flags_0("CrossCoreSetFlag") ASCBUILD_RULE_resources_core_flags_1("CrossCoreSetFlag") ASCBUILD_RULE_resources_core_flags_2("CrossCoreSetFlag") ASCBUILD_RULE_resources_core_flag_set_4("CrossCoreSetFlag")
#define ASCBUILD_CONSTRAINTS_CrossCoreWaitFlag_running ASCBUILD_RULE_resources_core_flags_0("CrossCoreWaitFlag") ASCBUILD_RULE_resources_core_flags_1("CrossCoreWaitFlag") ASCBUILD_RULE_resources_core_flags_2("CrossCoreWaitFlag")
#define ASCBUILD_CONSTRAINTS_CrossCoreSetFlag_any ASCBUILD_RULE_resources_core_flag_set_0("CrossCoreSetFlag") ASCBUILD_RULE_resources_core_flag_set_1("CrossCoreSetFlag") ASCBUILD_RULE_resources_core_flag_set_3("CrossCoreSetFlag")
#define ASCBUILD_CONSTRAINTS_CrossCoreSetFlag_mode ASCBUILD_RULE_resources_core_flag_set_2("CrossCoreSetFlag")
#define ASCBUILD_CONSTRAINTS_CrossCoreWaitFlag_any ASCBUILD_RULE_resources_core_flag_wait_0("CrossCoreWaitFlag")
#define ASCBUILD_CONSTRAINTS_IBSet_word ASCBUILD_RULE_resources_block_events_0("IBSet") ASCBUILD_RULE_resources_block_events_1("IBSet")
#define ASCBUILD_CONSTRAINTS_InitDetermineComputeWorkspace_any ASCBUILD_RULE_resources_turns_0("InitDetermineComputeWorkspace")
#define ASCBUILD_CONSTRAINTS_WaitPreBlock_any ASCBUILD_RULE_resources_turns_0("WaitPreBlock") ASCBUILD_RULE_resources_turn_pairs_0("WaitPreBlock")
#define ASCBUILD_CONSTRAINTS_NotifyNextBlock_any ASCBUILD_RULE_resources_turns_0("NotifyNextBlock") ASCBUILD_RULE_resources_turn_pairs_0("NotifyNextBlock")
#define ASCBUILD_CONSTRAINTS_GroupBarrier_any ASCBUILD_RULE_resources_group_barrier_0("GroupBarrier") ASCBUILD_RULE_resources_group_barrier_1("GroupBarrier")
#define ASCBUILD_CONSTRAINTS_GroupBarrier_Arrive_any ASCBUILD_RULE_resources_group_members_0("GroupBarrier::Arrive")
#define ASCBUILD_CONSTRAINTS_GroupBarrier_Wait_any ASCBUILD_RULE_resources_group_members_0("GroupBarrier::Wait")
#define ASCBUILD_CONSTRAINTS_SetNextTaskStart_any ASCBUILD_RULE_resources_early_start_0("SetNextTaskStart")
#define ASCBUILD_CONSTRAINTS_DataCacheCleanAndInvalid_global ASCBUILD_RULE_resources_cache_0("DataCacheCleanAndInvalid") ASCBUILD_RULE_resources_cache_1("DataCacheCleanAndInvalid")
#define ASCBUILD_CONSTRAINTS_DataCacheCleanAndInvalid_local ASCBUILD_RULE_resources_cache_0("DataCacheCleanAndInvalid") ASCBUILD_RULE_resources_cache_1("DataCacheCleanAndInvalid")
#define ASCBUILD_CONSTRAINTS_DataCachePreload_any ASCBUILD_RULE_resources_cache_preload_0("DataCachePreload")
#define ASCBUILD_CONSTRAINTS_ICachePreLoad_any ASCBUILD_RULE_resources_code_preload_0("ICachePreLoad")
#define ASCBUILD_CONSTRAINTS_ReadGmByPassDCache_any ASCBUILD_RULE_resources_bypass_0("ReadGmByPassDCache")
#define ASCBUILD_CONSTRAINTS_WriteGmByPassDCache_any ASCBUILD_RULE_resources_bypass_0("WriteGmByPassDCache")
#define ASCBUILD_CONSTRAINTS_GetBitCount_any ASCBUILD_RULE_resources_bits_0("GetBitCount")
#define ASCBUILD_CONSTRAINTS_GetSFFValue_any ASCBUILD_RULE_resources_bits_0("GetSFFValue")
#define ASCBUILD_CONSTRAINTS_ScalarCast_any ASCBUILD_RULE_resources_scalar_cast_0("ScalarCast") ASCBUILD_RULE_resources_scalar_cast_1("ScalarCast")
#define ASCBUILD_CONSTRAINTS_NumericLimits_Max_any ASCBUILD_RULE_resources_limits_0("NumericLimits::Max")
#define ASCBUILD_CONSTRAINTS_NumericLimits_Lowest_any ASCBUILD_RULE_resources_limits_0("NumericLimits::Lowest")
#define ASCBUILD_CONSTRAINTS_NumericLimits_Min_any ASCBUILD_RULE_resources_limits_0("NumericLimits::Min")
#define ASCBUILD_CONSTRAINTS_NumericLimits_Infinity_any ASCBUILD_RULE_resources_float_limits_0("NumericLimits::Infinity")
#define ASCBUILD_CONSTRAINTS_NumericLimits_NegativeInfinity_any ASCBUILD_RULE_resources_float_limits_0("NumericLimits::NegativeInfinity")
#define ASCBUILD_CONSTRAINTS_NumericLimits_QuietNaN_any ASCBUILD_RULE_resources_float_limits_0("NumericLimits::QuietNaN")
#define ASCBUILD_CONSTRAINTS_NumericLimits_SignalingNaN_any ASCBUILD_RULE_resources_float_limits_0("NumericLimits::SignalingNaN")
#define ASCBUILD_CONSTRAINTS_NumericLimits_DeNormMin_any ASCBUILD_RULE_resources_float_limits_0("NumericLimits::DeNormMin")
