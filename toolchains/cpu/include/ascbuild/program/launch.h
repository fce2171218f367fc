// A launch calls its kernel while its settings are pending, and the kernel submits itself to the runtime. The
// translator (ascbuild/builder/translator) writes both halves.
#pragma once

#include <exception>
#include <string_view>
#include <type_traits>
#include <typeinfo>

#include <ascbuild/kernel/classic/leftovers.h>
#include <ascbuild/kernel/declared_arrays.h>
#include <ascbuild/program/stub_calls.h>
#include <ascbuild/program/submission.h>
#ifdef ASCBUILD_PURE_SIMT
#include <ascbuild/program/grid.h>
#endif

namespace ascbuild::program {

#ifdef ASCBUILD_PURE_SIMT
constexpr bool kIsPureSimt = true;
#else
constexpr bool kIsPureSimt = false;
#endif

#ifdef ASCBUILD_WATCHED
constexpr bool kIsWatched = true;
#else
constexpr bool kIsWatched = false;
#endif

struct Settings {
    Site site;
    // Along each axis. Only a grid has threads.
    uint32_t blocks[3], threads[3];
    uint64_t dynamicUbBytes;
    void* stream;
    bool isGrid;
};

// What a kernel's definition says of it.
struct Kernel {
    const char* name;
    Site site;
    // One bit for each KernelMetaType.
    uint32_t types;
    bool autoSync;
    bool cleansAtEnd;
    // See Limits in grid.h.
    long long launchBound, mostRegisters;
};

// What the runtime keeps until the launch is over.
struct Closure {
    Kernel kernel;
    Settings settings;
};

// Older launches have a pointer in this place, which nothing uses.
struct DynamicBytes {
    uint64_t count = 0;

    DynamicBytes() = default;
    template <class T, EnableIf<std::is_convertible_v<T, uint64_t>> = 0>
    DynamicBytes(T count) : count(count) {}
    template <class T, EnableIf<std::is_pointer_v<T> || std::is_null_pointer_v<T>> = 0>
    DynamicBytes(T) {}
};

inline const Closure& closureOf(const Context* context) { return *reinterpret_cast<Closure*>(context->arguments[0]); }

// Host code has no way to report a finding but through a launch.
inline void refuse(const char* message, Site site) {
    const KernelFunction complain = [](Context* context) {
        const Kernel& kernel = closureOf(running = context).kernel;
        fault("bad-launch", kernel.site, "%s", kernel.name);
    };
    const auto release = [](void* closure) { delete static_cast<Closure*>(closure); };
    auto* const closure = new Closure{{message, site}, {site}};
    const Submission submission{"a launch", site, 1, 0, nullptr, complain, closure, release};
    ascbuild_submit(&submission);
}

// It lasts until the end of the launch's statement. An argument may launch another kernel meanwhile.
class Launch {
public:
#ifdef ASCBUILD_PURE_SIMT
    Launch(Site site, dim3 blocks, dim3 threads, uint64_t dynamicUbBytes = 0, void* stream = nullptr)
        : Launch(
              {site, {blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, dynamicUbBytes, stream, true}) {
    }
#else
    Launch(Site site, uint32_t blocks, DynamicBytes bytes = {}, void* stream = nullptr)
        : Launch({site, {blocks, 1, 1}, {}, bytes.count, stream, false}) {}

    template <class Blocks, class Threads, class Bytes, class Stream>
    Launch(Site site, Blocks, Threads, Bytes, Stream) : Launch({site}) {
        static_assert(sizeof(Blocks) == 0, "a launch with a grid of threads needs --enable-simt, and ascend950");
    }
#endif

    Launch(const Launch&) = delete;

    ~Launch() {
        pending_ = outer_;
        if (!isTaken_ && std::uncaught_exceptions() == exceptions_) {
            refuse("what this launches is not a __global__ function", settings_.site);
        }
    }

    // Null if the kernel was called with no launch.
    static const Settings* take() {
        if (pending_ == nullptr || pending_->isTaken_) {
            return nullptr;
        }
        pending_->isTaken_ = true;
        return &pending_->settings_;
    }

private:
    explicit Launch(const Settings& settings) : settings_(settings), outer_(pending_) { pending_ = this; }

    static inline thread_local Launch* pending_;
    const Settings settings_;
    Launch* const outer_;
    const int exceptions_ = std::uncaught_exceptions();
    bool isTaken_ = false;
};

template <class T>
PointerArgument asPointer(const T& argument) {
    if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
        using Element = std::remove_pointer_t<T>;
        const void* const address = const_cast<const std::remove_cv_t<Element>*>(argument);
        return {0, address, std::is_const_v<Element>, !isFloating<std::remove_cv_t<Element>>};
    } else {
        return {};
    }
}

// A source is compiled a second time if its code for cube cores is another. Of that object, only these are ever made,
// since the translator drops its other initialisers. See ascbuild/builder/translator/sides.py.
struct CubeSide {
    // It lies in a state, since those are all that the two objects share.
    static const CubeSide*& newest() { return initialState<const CubeSide*>; }

    CubeSide(const char* kernel, KernelFunction run, size_t closureBytes)
        : kernel(kernel), run(run), closureBytes(closureBytes), older(std::exchange(newest(), this)) {}

    // Null if an #if has left the kernel out, or has given it other parameters.
    static KernelFunction find(const char* kernel, size_t closureBytes) {
        const CubeSide* side = newest();
        while (side && __builtin_strcmp(side->kernel, kernel) != 0) {
            side = side->older;
        }
        return side && side->closureBytes == closureBytes ? side->run : nullptr;
    }

    // The name of a type that the kernel declares, and so of one instance of it.
    const char* kernel;
    KernelFunction run;
    size_t closureBytes;
    const CubeSide* older;
};

// Its symbol names the kernel that declares the tag, as its type's name does.
template <class Tag>
struct OnCube {
    template <class Held>
    static void run(Context* context) {
        Held::run(context);
    }
};

template <class Tag>
bool isAmong(std::string_view symbols) {
    const std::string_view name = typeid(OnCube<Tag>).name();
    // g++ may start the name with a star. Its last letter ends it, where the symbol goes on.
    const size_t first = name.find('N');
    return symbols.find(name.substr(first, name.size() - first - 1)) != symbols.npos;
}

// For which cores a source is being compiled.
enum class Side { Both, Vector, Cube };

// Sources with and without --enable-simt, or watched and not, may be linked together.
namespace {

inline void beginBlock(const Closure& closure) {
    coreState<LaunchedTypes>().bits = closure.kernel.types;
    coreState<DeclaredUb>().claimDynamic(closure.settings.dynamicUbBytes, kIsPureSimt, closure.settings.site);
}

#ifdef ASCBUILD_PURE_SIMT
inline Grid gridOf(const Settings& settings) {
    const auto& [site, blocks, threads, dynamicUbBytes, stream, isGrid] = settings;
    return {{blocks[0], blocks[1], blocks[2]}, {threads[0], threads[1], threads[2]}, dynamicUbBytes, site};
}
#endif

// `arguments` has an entry for each of the kernel's, with no address unless it is a pointer.
inline void submit(Closure* closure, KernelFunction run, KernelFunction runOnCube, void (*release)(void*),
                   PointerArgument* arguments, uint32_t count) {
    const auto& [kernel, settings] = *closure;
    uint32_t pointers = 0;
    for (uint32_t position = 0; position < count; ++position) {
        arguments[position].position = position;
        arguments[pointers] = arguments[position];
        pointers += arguments[position].address != nullptr;
    }
#ifdef ASCBUILD_PURE_SIMT
    const uint32_t blocks = gridOf(settings).blockCount();
#else
    const uint32_t blocks = settings.blocks[0];
#endif
    const auto dynamicBytes = static_cast<uint32_t>(smaller<uint64_t>(settings.dynamicUbBytes, UINT32_MAX));
    const Mix mix = kernel.types ? mixOf(static_cast<KernelMetaType>(__builtin_ctz(kernel.types))) : Mix{};
    const Submission submission{kernel.name,
                                settings.site,
                                blocks,
                                dynamicBytes,
                                settings.stream,
                                run,
                                closure,
                                release,
                                arguments,
                                pointers,
                                &ascbuild_registers,
                                kIsWatched,
                                kernel.autoSync,
                                kernel.cleansAtEnd,
                                mix,
                                runOnCube};
    ascbuild_submit(&submission);
}

template <class Body>
struct ClosureOf : Closure {
    Body body;

    // The body may change its parameters, so each block or thread has its own copy.
    static void run(Context* context) {
        const auto& closure = static_cast<const ClosureOf&>(closureOf(running = context));
        beginBlock(closure);
#ifdef ASCBUILD_PURE_SIMT
        runBlock(gridOf(closure.settings), {closure.kernel.launchBound, closure.kernel.mostRegisters},
                 [&]() ASCBUILD_UNWATCHED { Body(closure.body)(); });
#else
        Body(closure.body)();
#endif
    }

    static void release(void* closure) { delete static_cast<ClosureOf*>(static_cast<Closure*>(closure)); }
};

// See cube_side.h.
template <class Tag, class Held>
void listCubeSide();

// All that a kernel does when it is called. `body` holds a copy of the parameters.
template <Side side = Side::Both, class Tag = void, class Body, class... Parameters>
void enter(const Kernel& kernel, Body body, const Parameters&... parameters) {
    using Held = ClosureOf<Body>;
    if constexpr (side == Side::Cube) {
        listCubeSide<Tag, Held>();
    }
    if (isOnCore()) {
        return body();
    }
    const Settings* const settings = Launch::take();
    if (settings == nullptr) {
        return refuse("this kernel is called like a host function; launch it with <<<...>>>", kernel.site);
    }
    if (settings->isGrid != kIsPureSimt) {
        return refuse("of this launch and its kernel, only one is compiled with --enable-simt", settings->site);
    }
    PointerArgument arguments[] = {asPointer(parameters)..., {}};
    KernelFunction runOnCube = Held::run;
    if constexpr (side == Side::Vector) {
        if (kernel.types != 0 && !(runOnCube = CubeSide::find(typeid(Tag).name(), sizeof(Held)))) {
            return refuse("an #if leaves this kernel out of the code for cube cores, or changes its parameters there",
                          settings->site);
        }
    }
    submit(new Held{{kernel, *settings}, body}, Held::run, runOnCube, Held::release, arguments, sizeof...(Parameters));
}

}  // namespace

// With no line, a finding names the kernel's.
inline Site takeStubSite() {
    const auto [file, line] = std::exchange(lastStubCall, {"", 0});
    return Site(file, line);
}

// How a launch in an ascendc_library may give a struct.
template <class T>
struct ValueOrAddress {
    T value;

    ValueOrAddress(const T& value) : value(value) {}
    ValueOrAddress(const T* address) : value(*address) {}
};

// Gives the part that is the kernel's own.
template <class T>
T* takeWorkspace(T* workspace) {
    running->systemWorkspace = (uint8_t*)workspace;
    running->userWorkspace = workspace ? running->systemWorkspace + ASCBUILD_SYSTEM_WORKSPACE_BYTES : nullptr;
    return (T*)running->userWorkspace;
}

// The body of a kernel that only the host's pass sees.
[[noreturn]] inline void lackDeviceCode() {
    fault("bad-launch", closureOf(running).settings.site, "%s",
          "an #if leaves this kernel out of the code for this SoC");
}

}  // namespace ascbuild::program
