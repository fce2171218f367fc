// Platform figures by context. Those that ignore it are the same on every chip that has the feature.
#pragma once

#include <ascbuild/host/log.h>
#include <ascbuild/host/platform.h>

namespace Ops::Base {

template <typename Context>
uint32_t GetAivCoreNum(const Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}

template <typename Context>
uint32_t GetAicCoreNum(const Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic();
}

template <typename Context>
uint32_t GetWorkspaceSize(const Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
}

template <typename Context>
uint32_t GetUbSize(const Context* context) {
    uint64_t bytes = 0;
    platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
        .GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    return bytes;
}

template <typename Context>
uint32_t GetUbBlockSize(const Context*) {
    return 32;
}

template <typename Context>
uint32_t GetVRegSize(const Context*) {
    return 256;
}

template <typename Context>
uint32_t GetCacheLineSize(const Context*) {
    return 256;
}

template <typename Context>
uint32_t GetSectorCacheLineSize(const Context*) {
    return 128;
}

template <typename Context>
uint32_t GetNddmaDcacheSize(const Context*) {
    return 8192;
}

template <typename Context>
uint32_t GetSimtMaxThreadNum(const Context*) {
    return 2048;
}

template <typename Context>
uint32_t GetSimtMaxDCacheSize(const Context*) {
    return 131072;
}

}  // namespace Ops::Base
