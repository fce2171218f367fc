// Linked into every stand-in binary: what README.md says that it exports.
#include <ascbuild/kernel/runtime_abi.h>

struct Entry {
    const char* symbol;
    void (*run)(ascbuild::Context*);
    const void* runConfig;
    uint16_t npuArch, slots, onCube, systemWorkspaceMib;
};
extern Entry __start_standin_entries[], __stop_standin_entries[];

struct StandinKernel {
    uint64_t key;
    uint32_t npuArch, magic, slots, hasFfts, workspaceSlot, systemWorkspaceBytes;
};

static const char* mixSuffix(const Entry& entry) { return __builtin_strstr(entry.symbol, "_mix_ai"); }

// As the runtime reads it: the digits after the last underscore, once the suffix is gone.
static uint64_t keyOf(const Entry& entry) {
    const char* end = mixSuffix(entry) ? mixSuffix(entry) : entry.symbol + __builtin_strlen(entry.symbol);
    uint64_t key = 0;
    for (uint64_t weight = 1; *--end != '_'; weight *= 10)
        key += (*end - '0') * weight;
    return key;
}

static const Entry* entryOf(uint64_t key, bool onCube) {
    for (const Entry* entry = __start_standin_entries; entry != __stop_standin_entries; ++entry) {
        if (keyOf(*entry) == key && entry->onCube == onCube)
            return entry;
    }
    return nullptr;
}

extern "C" const StandinKernel* standin_find_kernel(uint64_t key) {
    static StandinKernel kernel;
    const Entry* entry = entryOf(key, false) ?: entryOf(key, true);
    if (!entry)
        return nullptr;
    bool isMix = false;
    for (const Entry* other = __start_standin_entries; other != __stop_standin_entries; ++other) {
        isMix |= mixSuffix(*other) || other->onCube != entry->onCube;
    }
    const bool isSplit = entry->npuArch == 2201 || entry->npuArch == 3510;
    const uint32_t magic = isMix || !isSplit ? 0x43554245 : entry->onCube ? 0x41494343 : 0x41415246;
    const uint32_t workspaceSlot = entry->slots - (entry->npuArch == 2002 ? 3 : 2);
    kernel = {key,
              entry->npuArch,
              magic,
              entry->slots,
              isMix && entry->npuArch == 2201,
              workspaceSlot,
              uint32_t{entry->systemWorkspaceMib} << 20};
    return &kernel;
}

extern "C" void ascbuild_kernel(ascbuild::Context* context) {
    const Entry* entry = entryOf(context->tilingKey, context->core->isCube);
    if (!entry) {
        context->stop("crash", {}, ascbuild::Site(nullptr, 0), "the binary has no code for this kind of core");
    }
    entry->run(context);
}
