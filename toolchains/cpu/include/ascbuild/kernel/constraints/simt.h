// Generated from toolchains/cpu/constraints/simt.toml.
// clang-format off
#pragma once

#include <ascbuild/kernel/constraints.h>

#define ASCBUILD_RULE_simt_launch_0(call) ASCBUILD_REQUIRE((count >= 1 && count <= kMaxThreads), "bad-argument", call ": a SIMT launch takes 1 to 2048 threads, not %ld x %ld x %ld", static_cast<long>(x), static_cast<long>(y), static_cast<long>(z))
#define ASCBUILD_RULE_simt_launch_1(call) ASCBUILD_REQUIRE((count <= bound), "bad-argument", call ": %ld threads are more than the function's launch bound of %ld; start fewer, or raise its __launch_bounds__, which is 1024 if it has none", static_cast<long>(count), static_cast<long>(bound))
#define ASCBUILD_RULE_simt_launch_2(call) static_assert(bound >= 1 && bound <= kMaxThreads, call ": a launch bound is from 1 to 2048");
#define ASCBUILD_RULE_simt_grid_0(call) ASCBUILD_REQUIRE((limits.threads == Limits::kNone || limits.registers == Limits::kNone), "bad-argument", call ": the kernel has both __launch_bounds__ and __maxnreg__; keep one")
#define ASCBUILD_RULE_simt_grid_1(call) ASCBUILD_REQUIRE((limits.threads == Limits::kNone || (limits.threads >= 1 && limits.threads <= kMaxThreads)), "bad-argument", call ": the kernel's __launch_bounds__ is from 1 to 2048, not %ld", static_cast<long>(limits.threads))
#define ASCBUILD_RULE_simt_grid_2(call) ASCBUILD_REQUIRE((limits.registers == Limits::kNone || (limits.registers >= 1 && limits.registers <= 128)), "bad-argument", call ": the kernel's __maxnreg__ is from 1 to 128, not %ld", static_cast<long>(limits.registers))
#define ASCBUILD_RULE_simt_grid_3(call) ASCBUILD_REQUIRE((simt::volumeOf(blocks) == grid.blockCount()), "bad-argument", call ": a grid has 1 to 65535 blocks, not %ld x %ld x %ld; let each thread loop over more elements", static_cast<long>(blocks.x), static_cast<long>(blocks.y), static_cast<long>(blocks.z))
#define ASCBUILD_RULE_simt_grid_4(call) ASCBUILD_REQUIRE((count >= 1 && count <= kMaxThreads), "bad-argument", call ": a block has 1 to 2048 threads, not %ld x %ld x %ld", static_cast<long>(threads.x), static_cast<long>(threads.y), static_cast<long>(threads.z))
#define ASCBUILD_RULE_simt_grid_5(call) ASCBUILD_REQUIRE((limits.registers == Limits::kNone || count <= limits.mostThreads()), "bad-argument", call ": %ld threads are more than the %ld that fit with the kernel's __maxnreg__ of %ld; start fewer, or lower it", static_cast<long>(count), static_cast<long>(limits.mostThreads()), static_cast<long>(limits.registers))
#define ASCBUILD_RULE_simt_grid_6(call) ASCBUILD_REQUIRE((count <= limits.mostThreads()), "bad-argument", call ": %ld threads are more than the kernel's launch bound of %ld; start fewer, or raise its __launch_bounds__, which is 1024 if it has none", static_cast<long>(count), static_cast<long>(limits.mostThreads()))
#define ASCBUILD_RULE_simt_atomic_space_0(call) ASCBUILD_REQUIRE((sizeof(T) < 8 || isGlobal(address)), "bad-argument", call ": UB has no 64-bit atomics; use 32 bits, or global memory")
#define ASCBUILD_RULE_simt_atomic_numbers_0(call) static_assert(isAtomicInteger<T> || isOneOf<T, float, half, bfloat16_t, half2, bfloat16x2_t>, call ": it takes half, bfloat16_t, float or an integer of 32 or 64 bits; keep the values in one of those");
#define ASCBUILD_RULE_simt_atomic_words_0(call) static_assert(isAtomicInteger<T> || isOneOf<T, float, half2, bfloat16x2_t>, call ": it takes float, a pair of 16-bit floats or an integer of 32 or 64 bits; keep the values in one of those");
#define ASCBUILD_RULE_simt_atomic_bits_0(call) static_assert(isAtomicInteger<T>, call ": it takes an integer of 32 or 64 bits; cast the pointer");
#define ASCBUILD_RULE_simt_atomic_counters_0(call) static_assert(isOneOf<T, uint32_t, uint64_t>, call ": it takes uint32_t or uint64_t; cast the pointer");
#define ASCBUILD_RULE_simt_shuffles_0(call) static_assert(sizeof(T) <= 8 && !isSame<T, double>, call ": it takes an integer, half, bfloat16_t, float or a pair of 16-bit floats");
#define ASCBUILD_RULE_simt_shuffles_1(call) ASCBUILD_REQUIRE((width > 0 && width <= warpSize && (width & (width - 1)) == 0), "bad-argument", call ": the width is a power of two up to 32, not %ld", static_cast<long>(width))
#define ASCBUILD_RULE_simt_butterfly_0(call) ASCBUILD_REQUIRE((operand >= 0 && operand < warpSize), "bad-argument", call ": the lane mask is from 0 to 31, not %ld", static_cast<long>(operand))
#define ASCBUILD_RULE_simt_warp_reductions_0(call) static_assert(sizeof(T) <= 4, call ": it takes half, float or a 32-bit integer; reduce wider values with shuffles");
#define ASCBUILD_RULE_simt_block_memory_0(call) static_assert(MaxBlockSize >= 1 && MaxBlockSize <= 2048 && MaxBlockSize % 32 == 0, call ": a block_tile_memory is for a multiple of 32 threads, up to 2048");
#define ASCBUILD_RULE_simt_block_memory_1(call) ASCBUILD_REQUIRE((count <= MaxBlockSize), "bad-argument", call ": the block has %ld threads, and its block_tile_memory is for %ld; declare a larger one", static_cast<long>(count), static_cast<long>(MaxBlockSize))
#define ASCBUILD_RULE_simt_block_memory_2(call) ASCBUILD_REQUIRE((!isOnStack(&memory)), "bad-argument", call ": the block_tile_memory is a thread's own variable; declare it __ubuf__, or put it in global memory")
#define ASCBUILD_RULE_simt_partitions_0(call) static_assert(Size >= 1 && Size <= 2048 && (Size & (Size - 1)) == 0, call ": a tile's size is a power of two up to 2048");
#define ASCBUILD_RULE_simt_partitions_1(call) static_assert(Size < Parent::size(), call ": a tile is smaller than the tile that it is part of");
#define ASCBUILD_RULE_simt_partitions_2(call) ASCBUILD_REQUIRE((Size <= warpSize || Size == 2048 || parent.hasMemory_), "bad-argument", call ": a tile of %ld threads needs memory; give this_thread_block a __ubuf__ block_tile_memory", static_cast<long>(Size))
#define ASCBUILD_RULE_simt_partitions_3(call) ASCBUILD_REQUIRE((Size <= warpSize || parent.size_ % Size == 0), "bad-argument", call ": tiles of %ld threads do not fill a group of %ld; its size must be a multiple of theirs", static_cast<long>(Size), static_cast<long>(parent.size_))
#define ASCBUILD_RULE_simt_partitions_4(call) ASCBUILD_REQUIRE((size >= 1 && size <= warpSize && (size & (size - 1)) == 0), "bad-argument", call ": the size is a power of two up to 32, not %ld; give a larger one as a template argument", static_cast<long>(size))
#define ASCBUILD_RULE_simt_within_a_warp_0(call) static_assert(Size <= warpSize, call ": it is for tiles of up to 32 threads");
#define ASCBUILD_RULE_simt_tile_shuffle_0(call) static_assert(sizeof(T) <= 8 && !isSame<T, double>, call ": it takes an integer, half, bfloat16_t, float or a pair of 16-bit floats");
#define ASCBUILD_RULE_simt_tile_shuffle_1(call) ASCBUILD_REQUIRE((source == agreed), "bad-argument", call ": this thread reads rank %ld, and another rank %ld; in a tile of several warps, all read the same", static_cast<long>(source), static_cast<long>(agreed))
#define ASCBUILD_RULE_simt_tile_butterfly_0(call) ASCBUILD_REQUIRE((mask < Size), "bad-argument", call ": the lane mask is below the tile's size of %ld, not %ld", static_cast<long>(Size), static_cast<long>(mask))
#define ASCBUILD_RULE_simt_address_spaces_0(call) static_assert(isPure<unused>, call ": it is for pure SIMT code, built with --enable-simt; elsewhere a pointer's qualifier says where it leads");
#define ASCBUILD_RULE_simt_hybrid_only_0(call) static_assert(!isPure<unused>, call ": pure SIMT code cannot convert 8-bit floats; call it in a __simt_vf__ function, without --enable-simt");
#define ASCBUILD_RULE_simt_cached_0(call) static_assert(!isOneOf<T, bool, double>, call ": it takes neither bool nor double; cast the pointer to an integer type");
#define ASCBUILD_RULE_simt_cached_1(call) ASCBUILD_REQUIRE((isGlobal(address)), "bad-argument", call ": it is for global memory; use a plain load or store for UB")
#define ASCBUILD_RULE_simt_invalidations_0(call) ASCBUILD_REQUIRE((address != nullptr && isGlobal(address)), "bad-argument", call ": it takes an address in global memory")

#define ASCBUILD_CONSTRAINTS_asc_vf_call_threads ASCBUILD_RULE_simt_launch_0("asc_vf_call") ASCBUILD_RULE_simt_launch_1("asc_vf_call")
#define ASCBUILD_CONSTRAINTS_asc_vf_call_bound ASCBUILD_RULE_simt_launch_2("asc_vf_call")
#define ASCBUILD_CONSTRAINTS_launch_any ASCBUILD_RULE_simt_grid_0("launch") ASCBUILD_RULE_simt_grid_1("launch") ASCBUILD_RULE_simt_grid_2("launch") ASCBUILD_RULE_simt_grid_3("launch") ASCBUILD_RULE_simt_grid_4("launch") ASCBUILD_RULE_simt_grid_5("launch") ASCBUILD_RULE_simt_grid_6("launch")
#define ASCBUILD_CONSTRAINTS_asc_atomic_add_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_add") ASCBUILD_RULE_simt_atomic_numbers_0("asc_atomic_add")
#define ASCBUILD_CONSTRAINTS_asc_atomic_and_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_and") ASCBUILD_RULE_simt_atomic_bits_0("asc_atomic_and")
#define ASCBUILD_CONSTRAINTS_asc_atomic_cas_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_cas") ASCBUILD_RULE_simt_atomic_words_0("asc_atomic_cas")
#define ASCBUILD_CONSTRAINTS_asc_atomic_dec_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_dec") ASCBUILD_RULE_simt_atomic_counters_0("asc_atomic_dec")
#define ASCBUILD_CONSTRAINTS_asc_atomic_exch_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_exch") ASCBUILD_RULE_simt_atomic_words_0("asc_atomic_exch")
#define ASCBUILD_CONSTRAINTS_asc_atomic_inc_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_inc") ASCBUILD_RULE_simt_atomic_counters_0("asc_atomic_inc")
#define ASCBUILD_CONSTRAINTS_asc_atomic_max_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_max") ASCBUILD_RULE_simt_atomic_numbers_0("asc_atomic_max")
#define ASCBUILD_CONSTRAINTS_asc_atomic_min_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_min") ASCBUILD_RULE_simt_atomic_numbers_0("asc_atomic_min")
#define ASCBUILD_CONSTRAINTS_asc_atomic_or_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_or") ASCBUILD_RULE_simt_atomic_bits_0("asc_atomic_or")
#define ASCBUILD_CONSTRAINTS_asc_atomic_sub_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_sub") ASCBUILD_RULE_simt_atomic_words_0("asc_atomic_sub")
#define ASCBUILD_CONSTRAINTS_asc_atomic_xor_any ASCBUILD_RULE_simt_atomic_space_0("asc_atomic_xor") ASCBUILD_RULE_simt_atomic_bits_0("asc_atomic_xor")
#define ASCBUILD_CONSTRAINTS_asc_shfl_any ASCBUILD_RULE_simt_shuffles_0("asc_shfl") ASCBUILD_RULE_simt_shuffles_1("asc_shfl")
#define ASCBUILD_CONSTRAINTS_asc_shfl_up_any ASCBUILD_RULE_simt_shuffles_0("asc_shfl_up") ASCBUILD_RULE_simt_shuffles_1("asc_shfl_up")
#define ASCBUILD_CONSTRAINTS_asc_shfl_down_any ASCBUILD_RULE_simt_shuffles_0("asc_shfl_down") ASCBUILD_RULE_simt_shuffles_1("asc_shfl_down")
#define ASCBUILD_CONSTRAINTS_asc_shfl_xor_any ASCBUILD_RULE_simt_shuffles_0("asc_shfl_xor") ASCBUILD_RULE_simt_shuffles_1("asc_shfl_xor") ASCBUILD_RULE_simt_butterfly_0("asc_shfl_xor")
#define ASCBUILD_CONSTRAINTS_asc_reduce_add_any ASCBUILD_RULE_simt_warp_reductions_0("asc_reduce_add")
#define ASCBUILD_CONSTRAINTS_asc_reduce_max_any ASCBUILD_RULE_simt_warp_reductions_0("asc_reduce_max")
#define ASCBUILD_CONSTRAINTS_asc_reduce_min_any ASCBUILD_RULE_simt_warp_reductions_0("asc_reduce_min")
#define ASCBUILD_CONSTRAINTS_this_thread_block_memory ASCBUILD_RULE_simt_block_memory_0("this_thread_block")
#define ASCBUILD_CONSTRAINTS_this_thread_block_any ASCBUILD_RULE_simt_block_memory_1("this_thread_block") ASCBUILD_RULE_simt_block_memory_2("this_thread_block")
#define ASCBUILD_CONSTRAINTS_tiled_partition_fixed ASCBUILD_RULE_simt_partitions_0("tiled_partition") ASCBUILD_RULE_simt_partitions_2("tiled_partition") ASCBUILD_RULE_simt_partitions_3("tiled_partition")
#define ASCBUILD_CONSTRAINTS_tiled_partition_nested ASCBUILD_RULE_simt_partitions_1("tiled_partition")
#define ASCBUILD_CONSTRAINTS_tiled_partition_sized ASCBUILD_RULE_simt_partitions_4("tiled_partition")
#define ASCBUILD_CONSTRAINTS_binary_partition_any ASCBUILD_RULE_simt_within_a_warp_0("binary_partition")
#define ASCBUILD_CONSTRAINTS_thread_block_tile_ballot_any ASCBUILD_RULE_simt_within_a_warp_0("thread_block_tile::ballot")
#define ASCBUILD_CONSTRAINTS_thread_block_tile_shfl_down_any ASCBUILD_RULE_simt_within_a_warp_0("thread_block_tile::shfl_down")
#define ASCBUILD_CONSTRAINTS_thread_block_tile_shfl_up_any ASCBUILD_RULE_simt_within_a_warp_0("thread_block_tile::shfl_up")
#define ASCBUILD_CONSTRAINTS_thread_block_tile_shfl_xor_any ASCBUILD_RULE_simt_within_a_warp_0("thread_block_tile::shfl_xor") ASCBUILD_RULE_simt_tile_butterfly_0("thread_block_tile::shfl_xor")
#define ASCBUILD_CONSTRAINTS_thread_block_tile_shfl_any ASCBUILD_RULE_simt_tile_shuffle_0("thread_block_tile::shfl")
#define ASCBUILD_CONSTRAINTS_thread_block_tile_shfl_wide ASCBUILD_RULE_simt_tile_shuffle_1("thread_block_tile::shfl")
#define ASCBUILD_CONSTRAINTS___cvta_generic_to_global_any ASCBUILD_RULE_simt_address_spaces_0("__cvta_generic_to_global")
#define ASCBUILD_CONSTRAINTS___cvta_generic_to_local_any ASCBUILD_RULE_simt_address_spaces_0("__cvta_generic_to_local")
#define ASCBUILD_CONSTRAINTS___cvta_generic_to_ubuf_any ASCBUILD_RULE_simt_address_spaces_0("__cvta_generic_to_ubuf")
#define ASCBUILD_CONSTRAINTS___cvta_global_to_generic_any ASCBUILD_RULE_simt_address_spaces_0("__cvta_global_to_generic")
#define ASCBUILD_CONSTRAINTS___cvta_local_to_generic_any ASCBUILD_RULE_simt_address_spaces_0("__cvta_local_to_generic")
#define ASCBUILD_CONSTRAINTS___cvta_ubuf_to_generic_any ASCBUILD_RULE_simt_address_spaces_0("__cvta_ubuf_to_generic")
#define ASCBUILD_CONSTRAINTS___isGlobal_any ASCBUILD_RULE_simt_address_spaces_0("__isGlobal")
#define ASCBUILD_CONSTRAINTS___isLocal_any ASCBUILD_RULE_simt_address_spaces_0("__isLocal")
#define ASCBUILD_CONSTRAINTS___isUbuf_any ASCBUILD_RULE_simt_address_spaces_0("__isUbuf")
#define ASCBUILD_CONSTRAINTS___asc_cvt_float2_to_fp8x2_any ASCBUILD_RULE_simt_hybrid_only_0("__asc_cvt_float2_to_fp8x2")
#define ASCBUILD_CONSTRAINTS___e4m3x22float2_any ASCBUILD_RULE_simt_hybrid_only_0("__e4m3x22float2")
#define ASCBUILD_CONSTRAINTS___e5m2x22float2_any ASCBUILD_RULE_simt_hybrid_only_0("__e5m2x22float2")
#define ASCBUILD_CONSTRAINTS___float22hif82_rh_any ASCBUILD_RULE_simt_hybrid_only_0("__float22hif82_rh")
#define ASCBUILD_CONSTRAINTS___float22hif82_rh_sat_any ASCBUILD_RULE_simt_hybrid_only_0("__float22hif82_rh_sat")
#define ASCBUILD_CONSTRAINTS___float22hif82_rna_any ASCBUILD_RULE_simt_hybrid_only_0("__float22hif82_rna")
#define ASCBUILD_CONSTRAINTS___float22hif82_rna_sat_any ASCBUILD_RULE_simt_hybrid_only_0("__float22hif82_rna_sat")
#define ASCBUILD_CONSTRAINTS___half22hif82_rh_any ASCBUILD_RULE_simt_hybrid_only_0("__half22hif82_rh")
#define ASCBUILD_CONSTRAINTS___half22hif82_rh_sat_any ASCBUILD_RULE_simt_hybrid_only_0("__half22hif82_rh_sat")
#define ASCBUILD_CONSTRAINTS___half22hif82_rna_any ASCBUILD_RULE_simt_hybrid_only_0("__half22hif82_rna")
#define ASCBUILD_CONSTRAINTS___half22hif82_rna_sat_any ASCBUILD_RULE_simt_hybrid_only_0("__half22hif82_rna_sat")
#define ASCBUILD_CONSTRAINTS___hif822float2_any ASCBUILD_RULE_simt_hybrid_only_0("__hif822float2")
#define ASCBUILD_CONSTRAINTS___hif822half2_any ASCBUILD_RULE_simt_hybrid_only_0("__hif822half2")
#define ASCBUILD_CONSTRAINTS_asc_ldca_any ASCBUILD_RULE_simt_cached_0("asc_ldca") ASCBUILD_RULE_simt_cached_1("asc_ldca")
#define ASCBUILD_CONSTRAINTS_asc_ldcg_any ASCBUILD_RULE_simt_cached_0("asc_ldcg") ASCBUILD_RULE_simt_cached_1("asc_ldcg")
#define ASCBUILD_CONSTRAINTS_asc_stcg_any ASCBUILD_RULE_simt_cached_0("asc_stcg") ASCBUILD_RULE_simt_cached_1("asc_stcg")
#define ASCBUILD_CONSTRAINTS_asc_stwt_any ASCBUILD_RULE_simt_cached_0("asc_stwt") ASCBUILD_RULE_simt_cached_1("asc_stwt")
#define ASCBUILD_CONSTRAINTS_asc_dcci_single_any ASCBUILD_RULE_simt_invalidations_0("asc_dcci_single")
#define ASCBUILD_CONSTRAINTS_asc_dcci_entire_any ASCBUILD_RULE_simt_invalidations_0("asc_dcci_entire")
