// What the tiling of every DAG scheduler needs from the host.
#pragma once

#include <string>

#include <ascbuild/common/traits.h>
#include <ascbuild/host/context.h>
#include <ascbuild/host/log.h>
#include <ascbuild/host/platform.h>
#include <ascbuild/host/tiling_data.h>

namespace ascbuild::dag {

// A core is worth starting for each 4 KiB of data.
constexpr int64_t coresWorthStarting(int64_t bits, int64_t cores) { return smaller(divideUp(bits, 4096 * 8), cores); }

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

// What a tile may hold, by an operator's own account of its buffers: the entry `key` of the parameters' `computeMap`.
struct Budget {
    int64_t narrowestBits = 0;
    // The elements in a 256-byte vector of the narrowest dtype. A tile is a whole number of these.
    int64_t lanes = 0;
    int64_t tile = 0;
    // Why there is no tile, or empty.
    std::string flaw;

    template <class Params>
    Budget(const Params& params, uint64_t key) {
        flaw = "tiling needs a core count, and compute parameters under key " + std::to_string(key);
        if (params.coreNum > 0 && params.computeMap.count(key) != 0) {
            const auto& account = params.computeMap.at(key);
            narrowestBits = account.minDtypeBits;
            lanes = 2048 / narrowestBits;
            const int64_t freeBits = 8 * (params.ubSize - account.extraSize.at(0));
            tile = lanes * (freeBits / (lanes * account.bufferDivisor.at(0)));
            flaw = tile > 0 ? "" : "the buffers and the extra size do not fit in UB";
        }
    }
};

inline ge::graphStatus reject(const std::string& reason) {
    OP_LOGE("atvoss", "%s", reason.c_str());
    return ge::GRAPH_FAILED;
}

}  // namespace ascbuild::dag
