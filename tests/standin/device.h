// What the stand-in bisheng puts before every source: our CPU headers, behaving as the toolkit's do.
#pragma once

#include <ascbuild/common/template_argument.h>
#include <ascbuild/kernel/prelude.h>

// The toolkit's headers leave these to the generated tiling header.
#undef GET_TILING_DATA
#undef GET_TILING_DATA_WITH_STRUCT
#undef GET_TILING_DATA_MEMBER
#undef GET_TILING_DATA_PTR_WITH_STRUCT
#undef COPY_TILING_WITH_STRUCT
#undef COPY_TILING_WITH_ARRAY
#undef __tiling_data_ptr__
#undef REGISTER_TILING_DEFAULT
#undef REGISTER_TILING_FOR_TILINGKEY

// clang-format off
#ifdef __CHECK_FEATURE_AT_PRECOMPILE
#undef TILING_KEY_IS
#undef KERNEL_TASK_TYPE
#undef KERNEL_TASK_TYPE_DEFAULT
#undef REGISTER_NONE_TILING
#undef ENABLE_DETERMINISTIC
#define STANDIN_FEATURE(name, value) auto __enable_feature_for_compile_##name = value
#define TILING_KEY_IS(key) (g_tilingKey == (key))
#define KERNEL_TASK_TYPE(key, type) STANDIN_FEATURE(key, type)
#define KERNEL_TASK_TYPE_DEFAULT(type) STANDIN_FEATURE(default, type)
#define ENABLE_DETERMINISTIC() STANDIN_FEATURE(deterministic, 1)
#define REGISTER_TILING_DEFAULT(Struct) auto __enable_custom_tiling Struct = default
#define REGISTER_TILING_FOR_TILINGKEY(condition, Struct) auto __enable_custom_tiling Struct = condition
#define REGISTER_NONE_TILING auto __enable_no_register_custom_tiling none = default
#else
// As assembly, because g++ ignores a section attribute inside a template.
#define REGISTER_TILING_DEFAULT(Struct) \
    asm(".pushsection \".ascendc_tiling." #Struct "\"\n.quad %c0\n.popsection" : : "i"(sizeof(Struct)))
#define REGISTER_TILING_FOR_TILINGKEY(condition, Struct) REGISTER_TILING_DEFAULT(Struct)
#endif

#ifdef ASCENDC_TPL_PRE
#undef ASCENDC_TPL_ARGS_DECL
#undef ASCENDC_TPL_SEL
#define STANDIN_MARK(name, ...) @@ASCENDC_TPL_##name@@ = {__VA_ARGS__}
#define ASCENDC_TPL_ARGS_DECL(op, ...) STANDIN_MARK(ARGS_DECL_##op, __VA_ARGS__)
#define ASCENDC_TPL_SEL(...) STANDIN_MARK(LISTS, __VA_ARGS__)
#define ASCENDC_TPL_ARGS_SEL(...) @@{__VA_ARGS__}
#define ASCENDC_TPL_UINT_DECL(name, ...) STANDIN_MARK(UINT_DECL_##name, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(name, ...) STANDIN_MARK(UINT_SEL_##name, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) STANDIN_MARK(BOOL_DECL_##name, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(name, ...) STANDIN_MARK(BOOL_SEL_##name, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) STANDIN_MARK(DTYPE_DECL_##name, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL(name, ...) STANDIN_MARK(DTYPE_SEL_##name, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) STANDIN_MARK(DATATYPE_DECL_##name, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) STANDIN_MARK(DATATYPE_SEL_##name, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) STANDIN_MARK(FORMAT_DECL_##name, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(name, ...) STANDIN_MARK(FORMAT_SEL_##name, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) STANDIN_MARK(SHARED_KERNEL_TYPE_DECL_##name, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) STANDIN_MARK(SHARED_KERNEL_TYPE_SEL_##name, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(name) STANDIN_MARK(TILING_STRUCT_SEL_##name, )
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) STANDIN_MARK(KERNEL_TYPE_SEL, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) STANDIN_MARK(DETERMINISTIC_SEL, __VA_ARGS__)
#endif
// clang-format on

struct OpSystemRunCfg {
    uint64_t l2Cacheoffset;
};
extern __attribute__((visibility("default"))) OpSystemRunCfg g_opSystemRunCfg;

namespace AscendC {
#if __NPU_ARCH__ == 2002
inline void WriteBackOverflow(uint8_t*) {}
#endif
}  // namespace AscendC

#if __NPU_ARCH__ == 2201
inline void set_ffts_base_addr(uint64_t) {}

namespace matmul {
inline void clearWorkspace(uint8_t*) {}
}  // namespace matmul
#endif

namespace standin {

// One for each entry function. The stand-in linker gathers them; dispatch.cpp has the same struct.
struct Entry {
    const char* symbol;
    void (*run)(ascbuild::Context*);
    const void* runConfig;
    uint16_t npuArch, slots, onCube, systemWorkspaceMib;
};

template <class... Slots>
constexpr uint16_t countSlots(void (*)(Slots...)) {
    return sizeof...(Slots);
}

template <auto function, std::size_t... slots>
void call(ascbuild::Context* context, std::index_sequence<slots...>) {
    ascbuild::running = context;
    function(context->arguments[slots]...);
}

template <auto function>
void run(ascbuild::Context* context) {
    call<function>(context, std::make_index_sequence<countSlots(function)>());
}

}  // namespace standin

#define STANDIN_ENTRY(function)                                                                              \
    __attribute__((used, aligned(8), section("standin_entries"))) static standin::Entry function##_entry = { \
        #function,                                                                                           \
        standin::run<function>,                                                                              \
        __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 2002 ? &g_opSystemRunCfg : nullptr,                          \
        __NPU_ARCH__,                                                                                        \
        standin::countSlots(function),                                                                       \
        g_coreType == AscendC::AIC,                                                                          \
        AscendC::RESERVED_WORKSPACE >> 20};
