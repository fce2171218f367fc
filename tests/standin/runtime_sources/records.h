// The records that a binary has for each of its functions, which alone tell the runtime what cores to start.
#pragma once

#include <elf.h>

#include <map>
#include <string>

#include <ascbuild/kernel/runtime_abi.h>

namespace standin {

// By tiling key, for those that have cube cores.
inline std::map<uint64_t, ascbuild::Mix> readMixes(const void* image) {
    constexpr uint16_t kKernelType = 1, kRatio = 3, kCubeOnly = 2;
    const auto* bytes = static_cast<const char*>(image);
    const auto& header = *static_cast<const Elf64_Ehdr*>(image);
    const auto* sections = reinterpret_cast<const Elf64_Shdr*>(bytes + header.e_shoff);
    std::map<uint64_t, ascbuild::Mix> mixes;
    for (const Elf64_Shdr* section = sections; section != sections + header.e_shnum; ++section) {
        std::string name = bytes + sections[header.e_shstrndx].sh_offset + section->sh_name;
        if (name.rfind(".ascend.meta.", 0) != 0) {
            continue;
        }
        name = name.substr(0, name.rfind("_mix_ai"));
        const uint64_t key = std::stoull(name.substr(name.rfind('_') + 1));
        const auto* record = reinterpret_cast<const uint16_t*>(bytes + section->sh_offset);
        // A type, a length in bytes, and the payload.
        for (const uint16_t* end = record + section->sh_size / 2; record < end; record += 2 + record[1] / 2) {
            if (record[0] == kKernelType && record[2] == kCubeOnly) {
                mixes[key] = {1, 0};
            } else if (record[0] == kRatio && record[2] != 0) {
                mixes[key] = {static_cast<uint8_t>(record[2]), static_cast<uint8_t>(record[3])};
            }
        }
    }
    return mixes;
}

}  // namespace standin
