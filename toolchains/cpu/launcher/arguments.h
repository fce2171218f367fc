// A request's `argument` records as global memory. Argument i is loaded from and saved to the file `i`, as its role
// says: in, out, inout, list, workspace, null, or alias (the same memory as the argument whose position is its `size`).
#pragma once

#include "report_file.h"
#include "request.h"

namespace ascbuild::launcher {

inline void transfer(size_t position, const Record& argument, uint8_t* start, bool save) {
    const size_t bytes = argument.number("size");
    FILE* file = std::fopen(sim::formatted("%zu", position).c_str(), save ? "wb" : "rb");
    const bool moved = file && bytes == (save ? std::fwrite(start, 1, bytes, file) : std::fread(start, 1, bytes, file));
    if (!moved || std::fclose(file) != 0) {
        fail(save ? "save" : "load", argument.text("name"));
    }
}

// A positive `edge` ends the buffer right at a guard page, and a negative one starts it at one.
// What the kernel is to write holds `fill`, unless that is negative.
inline sim::Region allocate(sim::Device& device, const Record& argument, size_t reserved, int edge, int fill) {
    using sim::Role;
    const size_t bytes = argument.number("size");
    const Role role = argument.is("role", "out")         ? Role::Output
                      : argument.is("role", "inout")     ? Role::Updated
                      : argument.is("role", "workspace") ? Role::Workspace
                                                         : Role::Input;
    reserved = role == Role::Workspace ? reserved : 0;
    // The workspace is a device allocation of its own; a tensor may be a view into a larger one.
    const size_t alignment = edge > 0 ? 1 : edge < 0 ? sim::kPageBytes : role == Role::Workspace ? 512 : sim::kBlock;
    uint8_t* const start = device.allocate(bytes, alignment);
    if (!start) {
        fail("allocate", argument.text("name"));
    }
    sim::preferHugePages(start + reserved, start + bytes);
    if (role == Role::Output) {
        std::memset(start, fill < 0 ? sim::kUnwrittenOutput : fill, bytes);
    } else if (role == Role::Workspace && bytes > reserved) {
        std::memset(start + reserved, fill < 0 ? sim::kUnwritten : fill, bytes - reserved);
    }
    return {argument.text("name"), start, bytes, role, reserved};
}

// `edge` is as for `allocate`, and its size says for which argument, from 1.
inline void loadArguments(const Record& first, sim::Device& device, sim::Task& task, size_t reserved, int edge,
                          int fill) {
    std::vector<uint8_t*>& addresses = task.arguments;
    for (Record argument = first; argument; argument = argument.next()) {
        uint8_t* address = nullptr;
        if (argument.is("role", "alias")) {
            address = addresses.at(argument.number("size"));
        } else if (!argument.is("role", "null")) {
            const bool isAtEdge = static_cast<size_t>(std::abs(edge)) == addresses.size() + 1;
            const sim::Region region = allocate(device, argument, reserved, isAtEdge ? edge : 0, fill);
            if (region.role == sim::Role::Input || region.role == sim::Role::Updated) {
                transfer(addresses.size(), argument, region.start, false);
            }
            task.regions.push_back(region);
            address = region.start + region.reserved;
        }
        addresses.push_back(address);
    }
    // A list's descriptor starts with the offset of its last part, which names each member by its argument position.
    size_t position = 0;
    for (Record argument = first; argument; argument = argument.next(), ++position) {
        if (argument.is("role", "list")) {
            auto* words = reinterpret_cast<uint64_t*>(addresses[position]);
            for (size_t i = words[0] / sizeof *words; i < argument.number("size") / sizeof *words; ++i) {
                words[i] = reinterpret_cast<uint64_t>(addresses.at(words[i]));
            }
        }
    }
}

inline void saveResults(const Record& first, const sim::Task& task) {
    size_t position = 0;
    for (Record argument = first; argument; argument = argument.next(), ++position) {
        if (argument.is("role", "out") || argument.is("role", "inout")) {
            transfer(position, argument, task.arguments[position], true);
        }
    }
}

}  // namespace ascbuild::launcher
