// The chip that tiling plans for. Every figure comes from the SoC table, through the request.
#pragma once

#include <cstdint>
#include <map>
#include <string>

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_1002 = 1002,
    DAV_2002 = 2002,
    DAV_2102 = 2102,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3004 = 3004,
    DAV_3102 = 3102,
    DAV_3113 = 3113,
    DAV_3505 = 3505,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_9201 = 9201,
    DAV_9202 = 9202,
    DAV_RESV = 0xFFFF,
};

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
    bool GetPlatformRes(const std::string& label, std::map<std::string, std::string>& values) const;
    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value) const {
        return GetPlatformRes(label, key, value);
    }
    bool GetPlatformResWithLock(const std::string& label, std::map<std::string, std::string>& values) const {
        return GetPlatformRes(label, values);
    }
    void SetPlatformRes(const std::string& label, const std::map<std::string, std::string>& values);
    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    uint32_t GetCoreNumByType(const std::string& coreType) const;
    void GetLocalMemSize(LocalMemType memory, uint64_t& size) const;
    void GetLocalMemBw(LocalMemType memory, uint64_t& bytesPerCycle) const;

private:
    std::map<std::string, std::map<std::string, std::string>> sections_;
};

}  // namespace fe

namespace ascbuild::host {
fe::PlatFormInfos& Platform();
}

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

// clang-format off
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, ASCEND910_95 = ASCEND950, AS31XM1,
    ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A, HI3796CV300CS,
    HI3796CV300ES, MC61AM21A, MC62, SD3403, KIRINX90, KIRIN9030, MC32DM11A, ASCEND350, RESERVED_VERSION = 99999
};
// clang-format on

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}
    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    // Vector cores that stand beside fused AI cores.
    uint32_t GetCoreNumVector() const;
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const;
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
        return CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }
    uint32_t GetLibApiWorkSpaceSize() const;
    void GetCoreMemSize(CoreMemType memory, uint64_t& size) const;
    void GetCoreMemBw(CoreMemType memory, uint64_t& bytesPerCycle) const;
    void ReserveLocalMemory(ReservedSize size) { reservedBytes_ = 8192U << static_cast<int>(size); }
    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;
    uint32_t GetVecRegLen() const;

private:
    fe::PlatFormInfos* platform_;
    uint32_t reservedBytes_ = 0;
};

class PlatformAscendCManager {
public:
    // The SoC of the request, or that a program was built for, whichever one is named.
    static PlatformAscendC* GetInstance(const char* socVersion = nullptr);
};

}  // namespace platform_ascendc
