// The platform as a plain struct, for host code that has no context to ask.
#pragma once

#include <vector>

#include <ascbuild/host/platform.h>

// CANN's platform headers make these global, and operators rely on it.
using std::map;
using std::string;
using std::vector;

namespace fe {

struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt = 0;
        uint32_t vector_core_cnt = 0;
    } soc_info;
};

struct OptionalInfo {
    std::string soc_version;
};

class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance();
    // Returns 0, for success.
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional) const;
};

}  // namespace fe
