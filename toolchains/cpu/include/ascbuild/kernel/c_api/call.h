// What every call of the C API is built on.
#pragma once

#include <ascbuild/kernel/api.h>
#include <ascbuild/kernel/c_api/types.h>
#include <ascbuild/kernel/constraints/c_api.h>

#define ASCBUILD_C_SITE Site site = Site::here()
#define ASCBUILD_C_LIST(...) __VA_ARGS__

// A call, and its `_sync` form. `types` and `parameters` are lists in parentheses.
#define ASCBUILD_C_WITH_SYNC(name, types, parameters, ...)          \
    template <ASCBUILD_C_LIST types>                                \
    void name(ASCBUILD_C_LIST parameters, ASCBUILD_C_SITE) {        \
        const Call call(#name, site);                               \
        __VA_ARGS__;                                                \
    }                                                               \
    template <ASCBUILD_C_LIST types>                                \
    void name##_sync(ASCBUILD_C_LIST parameters, ASCBUILD_C_SITE) { \
        const Call call(#name "_sync", site, true);                 \
        __VA_ARGS__;                                                \
    }

namespace ascbuild::c_api {

using namespace classic::dtypes;
using classic::kIs950;

template <class T>
constexpr bool isIn(uint32_t dtypes) {
    return (of<T>() & dtypes) != 0;
}

// While one lives, findings name it, and auto sync orders nothing: the compiler does that only for tensors.
class ASCBUILD_REFUSED("the C API") Call {
public:
    // With `syncs`, all pipes wait for it as it ends.
    __attribute__((noinline)) Call(const char* name, Site site, bool syncs = false) : site(site), syncs_(syncs) {
        core().cCall = name;
        core().cSite = site;
        ++core().cCalls;
    }
    Call(const Call&) = delete;

    __attribute__((noinline)) ~Call() {
        if (syncs_) {
            classic::drain(PIPE_ALL, site);
        }
        core().cCall = nullptr;
    }

    const Site site;

private:
    const bool syncs_;
};

// Lends pointers to the instructions that are written for tensors, and then undoes what a tensor's call does besides.
class Tensors {
public:
    Tensors() : mask_(classic::maskRegister()) {}
    Tensors(const Tensors&) = delete;

    ~Tensors() {
        classic::maskRegister() = mask_;
        // The checker ties the address of the latest tensor to that tensor's buffer, and these have none.
        running->view(this, {});
    }

    // The rest of UB from an address on.
    template <class T>
    AscendC::LocalTensor<T> operator()(T* address) const {
        const auto bytes = static_cast<uint32_t>(running->ubBytes - ubOffset(address));
        return {AscendC::TPosition::VECCALC, reinterpret_cast<uint8_t*>(address), bytes, {core().ub, 0, nullptr}};
    }

private:
    const classic::MaskRegister mask_;
};

}  // namespace ascbuild::c_api
