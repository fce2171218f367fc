// Queries for the chip's cores and memories.
#include <algorithm>

#include <ascbuild/host/answer.h>
#include <ascbuild/host/math_util.h>
#include <ascbuild/host/platform_info.h>

namespace {

// 0 for a figure that this chip lacks.
uint64_t Figure(const fe::PlatFormInfos* platform, const char* label, const char* key) {
    if (!platform) {
        ascbuild::host::Fault("it queried a PlatformAscendC that was made from a null pointer");
    }
    std::string text;
    return platform->GetPlatformRes(label, key, text) ? std::stoull(text) : 0;
}

bool HasSplitCores(const fe::PlatFormInfos* platform) { return Figure(platform, "ascbuild", "split_cores"); }

}  // namespace

// A program has its own, in program/host_api.cpp. This one is filled from the request.
#ifndef ASCBUILD_PLATFORMS
namespace ascbuild::host {

fe::PlatFormInfos& Platform() {
    static fe::PlatFormInfos platform;
    return platform;
}

}  // namespace ascbuild::host
#endif

namespace fe {

bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const {
    const auto section = sections_.find(label);
    if (section == sections_.end() || !section->second.count(key)) {
        return false;
    }
    value = section->second.at(key);
    return true;
}

bool PlatFormInfos::GetPlatformRes(const std::string& label, std::map<std::string, std::string>& values) const {
    if (!sections_.count(label)) {
        return false;
    }
    values = sections_.at(label);
    return true;
}

void PlatFormInfos::SetPlatformRes(const std::string& label, const std::map<std::string, std::string>& values) {
    sections_[label] = values;
}

uint32_t PlatFormInfos::GetCoreNum() const { return GetCoreNumByType(HasSplitCores(this) ? "VectorCore" : "AiCore"); }

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& coreType) const {
    return Figure(this, "SoCInfo", coreType == "VectorCore" || coreType == "AIV" ? "vector_core_cnt" : "ai_core_cnt");
}

void PlatFormInfos::GetLocalMemSize(LocalMemType memory, uint64_t& size) const {
    switch (memory) {
        case LocalMemType::L0_A:
            size = Figure(this, "AICoreSpec", "l0_a_size");
            break;
        case LocalMemType::L0_B:
            size = Figure(this, "AICoreSpec", "l0_b_size");
            break;
        case LocalMemType::L0_C:
            size = Figure(this, "AICoreSpec", "l0_c_size");
            break;
        case LocalMemType::L1:
            size = Figure(this, "AICoreSpec", "l1_size");
            break;
        case LocalMemType::UB:
            size = Figure(this, "AICoreSpec", "ub_size");
            break;
        case LocalMemType::L2:
            size = Figure(this, "SoCInfo", "l2_size");
            break;
        default:
            ascbuild::host::Unsupported("the size of device memory");
    }
}

// CANN too answers 0 for a core's own memories.
void PlatFormInfos::GetLocalMemBw(LocalMemType memory, uint64_t& bytesPerCycle) const {
    if (memory == LocalMemType::HBM) {
        ascbuild::host::Unsupported("the bandwidth of device memory");
    }
    bytesPerCycle = memory == LocalMemType::L2 ? Figure(this, "AICoreMemoryRates", "l2_rate") : 0;
}

PlatformInfoManager& PlatformInfoManager::Instance() {
    static PlatformInfoManager instance;
    return instance;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional) const {
    const PlatFormInfos& source = ascbuild::host::Platform();
    source.GetPlatformRes("version", "Short_SoC_version", platform.str_info.short_soc_version);
    source.GetPlatformRes("version", "SoC_version", optional.soc_version);
    platform.soc_info.ai_core_cnt = source.GetCoreNumByType("AiCore");
    platform.soc_info.vector_core_cnt = source.GetCoreNumByType("VectorCore");
    return 0;
}

}  // namespace fe

namespace platform_ascendc {

uint32_t PlatformAscendC::GetCoreNum() const { return GetCoreNumAiv(); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return Figure(platform_, "SoCInfo", "ai_core_cnt"); }
uint32_t PlatformAscendC::GetCoreNumAiv() const {
    return HasSplitCores(platform_) ? Figure(platform_, "SoCInfo", "vector_core_cnt") : GetCoreNumAic();
}
uint32_t PlatformAscendC::GetCoreNumVector() const {
    return GetSocVersion() == SocVersion::ASCEND310P ? Figure(platform_, "SoCInfo", "vector_core_cnt") : 0;
}
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return Figure(platform_, "ascbuild", "workspace_size"); }
uint32_t PlatformAscendC::GetVecRegLen() const { return Figure(platform_, "AICoreSpec", "vector_reg_width"); }
SocVersion PlatformAscendC::GetSocVersion() const {
    return static_cast<SocVersion>(Figure(platform_, "ascbuild", "soc_version"));
}
NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(Figure(platform_, "version", "NpuArch")); }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
    const uint32_t slicesPerBlock = cubeCores ? std::max(vectorCores / cubeCores, 1U) : 1;
    const uint32_t blocks = Ops::Base::CeilDiv(slices, slicesPerBlock);
    return slicesPerBlock == 2 && blocks > cubeCores ? 0 : blocks;
}

void PlatformAscendC::GetCoreMemSize(CoreMemType memory, uint64_t& size) const {
    const uint64_t heldBack = Figure(platform_, "ascbuild", "held_back_size");
    if (memory == CoreMemType::FB || memory == CoreMemType::BT) {
        size = Figure(platform_, "AICoreSpec", memory == CoreMemType::FB ? "fb0_size" : "bt_size");
        return;
    }
    platform_->GetLocalMemSize(static_cast<fe::LocalMemType>(memory), size);
    size -= memory == CoreMemType::UB ? heldBack + reservedBytes_ : memory == CoreMemType::L1 ? heldBack : 0;
}

void PlatformAscendC::GetCoreMemBw(CoreMemType memory, uint64_t& bytesPerCycle) const {
    platform_->GetLocalMemBw(static_cast<fe::LocalMemType>(memory), bytesPerCycle);
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char*) {
    static PlatformAscendC instance(&ascbuild::host::Platform());
    return &instance;
}

}  // namespace platform_ascendc
