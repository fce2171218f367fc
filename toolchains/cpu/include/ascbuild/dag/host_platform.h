// What the tiling of every DAG scheduler needs from the host.
#pragma once

#include <string>

#include <ascbuild/host/context.h>
#include <ascbuild/host/log.h>
#include <ascbuild/host/platform.h>
#include <ascbuild/host/tiling_data.h>

namespace ascbuild::dag {

// Less data than this does not pay for starting another core.
constexpr int64_t kBytesWorthACore = 4096;

struct Platform {
    int64_t cores;
    int64_t ubBytes;
    size_t systemWorkspaceBytes;

    explicit Platform(gert::TilingContext* context) {
        const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
        uint64_t bytes = 0;
        platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
        cores = platform.GetCoreNumAiv();
        ubBytes = bytes;
        systemWorkspaceBytes = platform.GetLibApiWorkSpaceSize();
    }
};

inline ge::graphStatus reject(const std::string& reason) {
    OP_LOGE("atvoss", "%s", reason.c_str());
    return ge::GRAPH_FAILED;
}

}  // namespace ascbuild::dag
