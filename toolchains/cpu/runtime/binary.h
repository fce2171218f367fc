// An executable or a library as it lies in memory.
#pragma once

#include <link.h>

#include <ascbuild/kernel/runtime_abi.h>

namespace ascbuild::sim {

struct Binary {
    // The one that holds `address`, or the executable if that is null.
    static Binary at(const void* address) {
        Binary binary{"", 0, reinterpret_cast<uintptr_t>(address), 0};
        dl_iterate_phdr(
            [](dl_phdr_info* info, size_t, void* result) -> int {
                Binary one{info->dlpi_name, info->dlpi_addr, UINTPTR_MAX, 0};
                for (const auto* part = info->dlpi_phdr; part != info->dlpi_phdr + info->dlpi_phnum; ++part) {
                    if (part->p_type == PT_LOAD) {
                        one.begin = smaller<uintptr_t>(one.begin, one.base + part->p_vaddr);
                        one.end = larger<uintptr_t>(one.end, one.base + part->p_vaddr + part->p_memsz);
                    }
                    if (part->p_type == PT_LOAD && !(part->p_flags & PF_W)) {
                        one.constantsEnd = one.base + part->p_vaddr + part->p_memsz;
                    }
                }
                Binary& wanted = *static_cast<Binary*>(result);
                const bool isWanted = wanted.begin == 0 || one.holds(reinterpret_cast<void*>(wanted.begin));
                wanted = isWanted ? one : wanted;
                return isWanted;
            },
            &binary);
        return binary;
    }

    bool holds(const void* address) const { return reinterpret_cast<uintptr_t>(address) - begin < end - begin; }

    // What may be written comes last.
    bool hasConstant(const void* address, uint64_t bytes) const {
        return holds(address) && reinterpret_cast<uintptr_t>(address) + bytes <= constantsEnd;
    }

    // For a trail. A frame that was not interrupted is at the instruction after its call.
    size_t offsetOf(const void* frame, bool isInterrupted) const {
        return reinterpret_cast<uintptr_t>(frame) - base - !isInterrupted;
    }

    // Empty for the executable.
    const char* path;
    uintptr_t base, begin, end, constantsEnd = 0;
};

}  // namespace ascbuild::sim
