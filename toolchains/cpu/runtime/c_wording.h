// The C API shares its instructions and its checks with the C++ API, whose calls the findings name. For a kernel that
// is written with the C API, this names the calls of that.
#pragma once

#include <cstring>

#include "report.h"

namespace ascbuild::sim {

// A phrase comes before the shorter ones in it.
constexpr const char* kCWording[][2] = {
    {"a queue, or SetFlag", "SetFlag"},
    {"CrossCoreSetFlag and CrossCoreWaitFlag", "asc_sync_block_arrive and asc_sync_block_wait"},
    {"CrossCoreSetFlag", "asc_sync_inter_arrive"},
    {"CrossCoreWaitFlag", "asc_sync_inter_wait"},
    {"SetFlag", "asc_sync_notify"},
    {"WaitFlag", "asc_sync_wait"},
    {"PipeBarrier<PIPE_V>", "asc_sync_pipe(PIPE_V)"},
    {"PipeBarrier<PIPE_MTE2>", "asc_sync_pipe(PIPE_MTE2)"},
    {"PipeBarrier<PIPE_MTE3>", "asc_sync_pipe(PIPE_MTE3)"},
    {"put Unlock", "put asc_unlock"},
    {"; Lock it", "; call asc_lock"},
    {"LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>", "asc_mem_bar(VST_VLD)"},
    {"LocalMemBar<MemType::VEC_STORE, MemType::VEC_STORE>", "asc_mem_bar(VST_VST)"},
    {"LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>", "asc_mem_bar(VLD_VST)"},
    {"LoadUnAlignPre", "asc_loadunalign_pre"},
    {"StoreUnAlignPost", "asc_storeunalign_post"},
    {"with STORE_REG it must alternate with StoreUnAlign", "it must alternate with asc_storeunalign_postupdate"},
    {"StoreUnAlign", "asc_storeunalign"},
    {"Squeeze<T, GatherMaskMode::STORE_REG>", "asc_squeeze_with_status"},
    {"Scatter has", "asc_scatter has"},
    {"ResetMask or SetVectorMask", "asc_set_vector_mask"},
    {"SetMaskNorm", "asc_set_mask_norm"},
    {"ResetMask", "asc_set_vector_mask"},
    {"SetAtomicNone", "asc_set_atomic_none"},
    {"ResetCtrlSpr", "asc_set_ctrl"},
    {"call ResetLoopModePara", "set both loop sizes back to 1"},
    {"without isPad, DataCopyPad pads with undefined bytes; set isPad, or call SetPadValue",
     "this copy pads with undefined bytes; call asc_set_copy_pad_val"},
    {"DataCopyPad or WriteGmByPassDCache", "asc_copy_ub2gm_align or asc_store_dev"},
    {"this DataCopy", "this copy"},
    {"NdDmaDci", "asc_ndim_copy_dci"},
    {"DataCacheCleanAndInvalid", "asc_dcci_single"},
    {"validBit", "valid_bit"},
    {"ifExhaustedSuspension", "if_exhausted_suspension"},
};

inline std::string inCWording(const Finding& finding, const CoreContext& core) {
    std::string message = finding.message;
    for (const auto& [phrase, inC] : kCWording) {
        for (size_t at = 0; (at = message.find(phrase, at)) != std::string::npos; at += std::strlen(inC)) {
            message.replace(at, std::strlen(phrase), inC);
        }
    }
    const std::string here = trailOf(core.cSite);
    const bool isAtCall = core.cCall && std::strncmp(finding.trail, here.c_str(), here.size()) == 0;
    if (!isAtCall || message.empty() || message.rfind(core.cCall + std::string(" "), 0) == 0) {
        return message;
    }
    // A constraint starts with the name of its page, such as "Mutex::Lock: ".
    const size_t space = message.find(' ');
    const bool isNamed = space != std::string::npos && space != 0 && message[space - 1] == ':';
    return core.cCall + (": " + message.substr(isNamed ? space + 1 : 0));
}

}  // namespace ascbuild::sim
