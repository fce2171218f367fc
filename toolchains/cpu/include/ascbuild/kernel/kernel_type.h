// The kernel's type. The toolkit reads it off the source, so a declaration counts wherever it stands, run or not.
#pragma once

#include <ascbuild/kernel/core.h>

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
};

namespace ascbuild {

constexpr uint64_t kAnyKey = ~uint64_t{0};

// They are listed as the library is loaded, and never change.
struct TypeDeclaration {
    static inline const TypeDeclaration* newest = nullptr;

    TypeDeclaration(uint64_t key, KernelMetaType type) : key(key), type(type), older(newest) { newest = this; }

    uint64_t key;
    KernelMetaType type;
    const TypeDeclaration* older;
};

template <uint64_t key, KernelMetaType type>
inline const TypeDeclaration typeDeclaration(key, type);

template <uint64_t key, KernelMetaType type>
constexpr bool declareType() {
    static_cast<void>(&typeDeclaration<key, type>);
    return true;
}

#ifdef ASCBUILD_PROGRAM
// Each kernel of a program has its own type, which its launch puts here.
struct LaunchedTypes {
    uint32_t bits;
};

inline uint32_t runningTypes() { return coreState<LaunchedTypes>().bits; }
#else
// One bit for each type that is declared for the running key.
inline uint32_t runningTypes() {
    uint32_t ofKey = 0, byDefault = 0;
    for (const TypeDeclaration* declared = TypeDeclaration::newest; declared; declared = declared->older) {
        ofKey |= (declared->key == running->tilingKey) << declared->type;
        byDefault |= (declared->key == kAnyKey) << declared->type;
    }
    return ofKey ? ofKey : byDefault;
}
#endif

// Whether the kernel has one of the two. With none declared, the toolkit picks a type that suits the code.
inline bool isKernelType(KernelMetaType one, KernelMetaType other) {
    const uint32_t types = runningTypes();
    return types != 0 && (types & ~(1u << one | 1u << other)) == 0;
}

inline bool canCoresMeet() { return !isKernelType(KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_AIC_ONLY); }
inline bool hasCubeCores() { return !isKernelType(KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_MIX_AIV_1_0); }

constexpr Mix mixOf(KernelMetaType type) {
    const bool isCubeOnly = type == KERNEL_TYPE_AIC_ONLY || type == KERNEL_TYPE_MIX_AIC_1_0;
    return isCubeOnly                        ? Mix{1, 0}
           : type == KERNEL_TYPE_MIX_AIC_1_1 ? Mix{1, 1}
           : type == KERNEL_TYPE_MIX_AIC_1_2 ? Mix{1, 2}
                                             : Mix{};
}

// Whether a call for the cube has anything to do. On a vector core the toolkit's does nothing.
ASCBUILD_REFUSED("a call for cube cores")
inline bool cubeWorks(Site site) {
#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
    if (running->mix.cubes == 0 && runningTypes() == 0) {
        unsupported("a call for cube cores in a kernel that declares no type, such as KERNEL_TYPE_MIX_AIC_1_2", site);
    }
    if (running->mix.cubes == 0) {
        running->remark({"discouraged", false,
                         "this call does nothing, since the kernel's type starts no cube core; declare one that does",
                         site});
    }
    return onCube();
#else
    unsupported("the cube unit of this SoC", site);
#endif
}

}  // namespace ascbuild
