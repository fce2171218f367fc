// libruntime.so: a device whose memory is shared pages, and whose kernels run in a child process on our CPU headers.
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>

#include <runtime/signals.h>

#include "device.h"
#include "records.h"

namespace standin {
namespace {

constexpr uint32_t kMagics[] = {0x43554245, 0x41415246, 0x41494343};
constexpr size_t kMemoryBytes = size_t{2} << 30;
constexpr size_t kGapBytes = 1 << 20;

// See ../README.md.
struct Kernel {
    uint64_t key;
    uint32_t npuArch, magic, slots, hasFfts, workspaceSlot, systemWorkspaceBytes;
};

struct Binary {
    uint32_t magic;
    ascbuild::KernelFunction run;
    const Kernel* (*find)(uint64_t key);
    std::map<uint64_t, ascbuild::Mix> mixes;
};

// In the order of `Space`.
uint32_t cubeMemories[ascbuild::sim::kMemories];

std::string message;
thread_local bool hasContext = false;
std::map<const void*, std::string> handles;
std::map<uint8_t*, size_t> allocations;
std::vector<std::function<int(int32_t milliseconds)>> stream;
// As on a device, a stream that has failed stays failed.
int streamFailure = 0;
void* syncArea = nullptr;
void* overflowArea = nullptr;

void append(const std::string& path, const std::string& line) {
    if (FILE* file = std::fopen(path.c_str(), "a")) {
        std::fprintf(file, "%s\n", line.c_str());
        std::fclose(file);
    }
}

struct Exception {
    int core;
    char cause[1024];
};

int raiseException(int core, const char* cause) {
    return fail(kVectorCoreException, "EZ9999: aivec exception, core id is %d, errorStr: %s.[FUNC:Run][FILE:f][LINE:1]",
                core < 0 ? 0 : core, cause);
}

// Whatever stops the kernel goes to the descriptor `parent`.
[[noreturn]] void runKernel(const Binary& binary, const Kernel& kernel, uint32_t blocks, uint8_t** arguments,
                            int parent) {
    using namespace ascbuild::sim;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Nothing observes, so its pipes do not matter.
    const Kind kind{"vector", chip().usableCores, {chip().ubBytes}, {}};
    Kind cubeKind{"cube", chip().cubeCores, {}, {}};
    std::copy(std::begin(cubeMemories), std::end(cubeMemories), cubeKind.memoryBytes);
    Task task{binary.run, &kind, blocks, kernel.key, {arguments, arguments + kernel.slots}};
    if (const auto mix = binary.mixes.find(kernel.key); mix != binary.mixes.end()) {
        task.mix = mix->second;
        task.cubeKind = &cubeKind;
        task.cubeKernel = binary.run;
    }
    for (const auto& [start, bytes] : allocations) {
        task.regions.push_back({"device memory", start, bytes});
    }
    catchCrashes();
    Launch launch(std::move(task));
    const Report& report = launch.run();
    std::fflush(stdout);
    if (report.isStopped) {
        Exception exception{report.findings.back().core};
        std::snprintf(exception.cause, sizeof exception.cause, "%s", report.findings.back().message);
        write(parent, &exception, sizeof exception);
    }
    _exit(report.isStopped);
}

int execute(const Binary& binary, const Kernel& kernel, uint32_t blocks, uint8_t** arguments, int32_t milliseconds) {
    if (kernel.hasFfts != (arguments[0] == syncArea)) {
        return raiseException(0, "the ffts address is invalid");
    }
    for (uint32_t slot = 0; slot < kernel.slots; ++slot) {
        if (arguments[slot] && !isDeviceMemory(arguments[slot], 1)) {
            return raiseException(0, ascbuild::sim::formatted("argument %u is not a device address", slot).c_str());
        }
    }
    int alive[2];
    if (pipe(alive) != 0) {
        return fail(kOutOfMemory, "pipe: %m");
    }
    const pid_t child = fork();
    if (child == 0) {
        runKernel(binary, kernel, blocks, arguments, alive[1]);
    }
    close(alive[1]);
    pollfd ended{alive[0], POLLIN, 0};
    const bool timedOut = poll(&ended, 1, milliseconds) == 0;
    if (timedOut) {
        kill(child, SIGKILL);
    }
    Exception exception{};
    read(alive[0], &exception, sizeof exception);
    close(alive[0]);
    int status = 1;
    waitpid(child, &status, 0);
    if (timedOut) {
        return fail(kSynchronizeTimeout, "EE1002: the stream did not finish in %d ms", milliseconds);
    }
    return status == 0 ? 0 : raiseException(exception.core, exception.cause);
}

}  // namespace

const Chip& chip() {
    static const Chip found = [] {
        Dl_info self;
        dladdr(reinterpret_cast<void*>(&chip), &self);
        const std::string path = self.dli_fname;
        FILE* table = std::fopen((path.substr(0, path.rfind('/')) + "/standin_chips.txt").c_str(), "r");
        const char* wanted = std::getenv("STANDIN_CHIP") ?: "Ascend910B3";
        Chip row{};
        while (std::fscanf(table, "%63s %u %u %u %u %u", row.name, &row.npuArch, &row.cubeCores, &row.vectorCores,
                           &row.usableCores, &row.ubBytes) == 6) {
            for (int space = 1; space < ascbuild::sim::kMemories; ++space) {
                std::fscanf(table, "%u", &cubeMemories[space]);
            }
            if (std::strcmp(row.name, wanted) == 0) {
                break;
            }
        }
        std::fclose(table);
        std::snprintf(row.name, sizeof row.name, "%s", wanted);
        return row;
    }();
    return found;
}

int fail(int code, const char* format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    std::vsnprintf(text, sizeof text, format, values);
    va_end(values);
    message = text;
    if (const char* root = std::getenv("ASCEND_PROCESS_LOG_PATH")) {
        std::string folder = root;
        for (const char* part : {"", "/debug", "/plog"}) {
            mkdir((folder += part).c_str(), 0700);
        }
        const std::string pid = std::to_string(getpid());
        append(folder + "/plog-" + pid + "_1.log", "[ERROR] RUNTIME(" + pid + ",python):2025-01-01-00:00:00.000.000 " +
                                                       "[api.cc:1]" + pid + " Report:logged code " +
                                                       std::to_string(code));
    }
    return code;
}

const char* takeMessage() {
    static std::string taken;
    taken = std::exchange(message, "");
    return taken.empty() ? nullptr : taken.c_str();
}

int begin(const char* call) {
    if (const char* log = std::getenv("STANDIN_ACL_LOG")) {
        append(log, std::to_string(getpid()) + " " + call);
    }
    const std::string fault = std::getenv("STANDIN_ACL_FAULT") ?: "";
    const size_t colon = fault.find(':');
    if (fault.substr(0, colon) != call) {
        return 0;
    }
    const std::string how = fault.substr(colon + 1);
    if (how == "crash") {
        raise(SIGSEGV);
    }
    while (how == "hang") {
        pause();
    }
    return fail(std::stoi(how), "EL0000: %s was told to fail", call);
}

int beginOnDevice(const char* call) {
    STANDIN_TRY(begin(call));
    return hasContext ? 0 : fail(kNoContext, "EE1001: %s on a thread with no device", call);
}

void setContext(bool present) { hasContext = present; }

void* remember(const char* kind, void* handle) {
    handles[handle] = kind;
    return handle;
}

int check(const char* kind, const void* handle) {
    const auto found = handles.find(handle);
    return found != handles.end() && found->second == kind ? 0 : fail(kInvalidParameter, "%p is no %s", handle, kind);
}

int forget(const char* kind, void* handle) {
    STANDIN_TRY(check(kind, handle));
    handles.erase(handle);
    return 0;
}

int allocate(void** address, size_t bytes) {
    if (bytes == 0) {
        return fail(kInvalidParameter, "EH0001: the size must be above 0");
    }
    size_t used = bytes;
    for (const auto& allocation : allocations) {
        used += allocation.second;
    }
    auto* mapped =
        static_cast<uint8_t*>(mmap(nullptr, bytes + kGapBytes, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    if (used > kMemoryBytes || mapped == MAP_FAILED || mprotect(mapped, bytes, PROT_READ | PROT_WRITE) != 0) {
        return fail(kOutOfMemory, "EL0004: cannot allocate %zu bytes", bytes);
    }
    // Device memory is not cleared. Dirtying its start is enough to show that, and keeps large buffers cheap.
    std::memset(mapped, 0xCD, std::min<size_t>(bytes, 1 << 16));
    allocations[mapped] = bytes;
    *address = mapped;
    return 0;
}

int release(void* address) {
    const auto found = allocations.find(static_cast<uint8_t*>(address));
    if (found == allocations.end()) {
        return fail(kInvalidParameter, "%p was not allocated", address);
    }
    munmap(address, found->second + kGapBytes);
    allocations.erase(found);
    return 0;
}

bool isDeviceMemory(const void* address, size_t bytes) {
    auto* start = static_cast<uint8_t*>(const_cast<void*>(address));
    auto after = allocations.upper_bound(start);
    return after != allocations.begin() && start + bytes <= std::prev(after)->first + std::prev(after)->second;
}

int syncAddress(void** address) {
    if (chip().npuArch != 2201) {
        return fail(kNotSupported, "%s has no ffts address", chip().name);
    }
    STANDIN_TRY(syncArea ? 0 : allocate(&syncArea, 32));
    *address = syncArea;
    return 0;
}

int overflowAddress(void** address) {
    STANDIN_TRY(overflowArea ? 0 : allocate(&overflowArea, 512));
    *address = overflowArea;
    return 0;
}

int loadBinary(const void* image, size_t bytes, uint32_t magic, void** binary) {
    if (std::find(std::begin(kMagics), std::end(kMagics), magic) == std::end(kMagics)) {
        return fail(kInvalidParameter, "EE1003: 0x%x is no magic number", magic);
    }
    // The descriptor stays open, or the next binary would get the same name and so the same library.
    const int file = memfd_create("kernel", 0);
    const bool written = write(file, image, bytes) == static_cast<ssize_t>(bytes);
    void* library = written ? dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW) : nullptr;
    void* run = library ? dlsym(library, "ascbuild_kernel") : nullptr;
    void* find = library ? dlsym(library, "standin_find_kernel") : nullptr;
    if (!run || !find) {
        return fail(kInvalidParameter, "EE1014: the binary cannot be parsed");
    }
    *binary = remember("binary", new Binary{magic, reinterpret_cast<ascbuild::KernelFunction>(run),
                                            reinterpret_cast<decltype(Binary::find)>(find), readMixes(image)});
    return 0;
}

int checkKey(void* handle, uint64_t key) {
    STANDIN_TRY(check("binary", handle));
    const auto& binary = *static_cast<Binary*>(handle);
    const Kernel* kernel = binary.find(key);
    if (!kernel) {
        return fail(kInvalidParameter, "EE1011: the binary has no function for key %lu", key);
    }
    if (kernel->magic != binary.magic || kernel->npuArch != chip().npuArch) {
        return fail(kInvalidParameter, "EE1014: the binary is for other cores than its magic or the chip says");
    }
    return 0;
}

int enqueueKernel(void* handle, uint64_t key, uint32_t blocks, uint32_t localMemory, const void* arguments,
                  size_t bytes, const Placeholder* placeholders, size_t count) {
    STANDIN_TRY(checkKey(handle, key));
    const auto& binary = *static_cast<Binary*>(handle);
    const Kernel& kernel = *binary.find(key);
    if (blocks == 0 || blocks > 65535 || !arguments || bytes < kernel.slots * sizeof(void*)) {
        return fail(kInvalidParameter, "EE1003: bad block count %u or argument size %zu", blocks, bytes);
    }
    if (localMemory > (chip().npuArch == 3510 ? chip().ubBytes : 0)) {
        return fail(kInvalidParameter, "EE1003: %s cannot give %u bytes of local memory", chip().name, localMemory);
    }
    for (size_t i = 0; i < count; ++i) {
        if (placeholders[i].slot % 8 || placeholders[i].slot + 8 > bytes || placeholders[i].data >= bytes) {
            return fail(kInvalidParameter, "EE1017: placeholder %zu is outside the arguments", i);
        }
    }
    void* copy;
    STANDIN_TRY(allocate(&copy, bytes));
    auto** slots = static_cast<uint8_t**>(std::memcpy(copy, arguments, bytes));
    for (size_t i = 0; i < count; ++i) {
        slots[placeholders[i].slot / 8] = static_cast<uint8_t*>(copy) + placeholders[i].data;
    }
    stream.push_back([&binary, &kernel, blocks, slots](int32_t milliseconds) {
        const int code = execute(binary, kernel, blocks, slots, milliseconds);
        release(slots);
        return code;
    });
    return 0;
}

void enqueueEvent(Event* event) {
    event->milliseconds = -1;
    stream.push_back([event](int32_t) {
        const auto now = std::chrono::steady_clock::now().time_since_epoch();
        event->milliseconds = std::chrono::duration<double, std::milli>(now).count();
        return 0;
    });
}

void enqueueWork(void (*work)(void*), void* argument) {
    stream.push_back([work, argument](int32_t) { return work(argument), 0; });
}

int synchronize(int32_t milliseconds) {
    for (const auto& task : std::exchange(stream, {})) {
        streamFailure = streamFailure ?: task(milliseconds);
    }
    return streamFailure;
}

}  // namespace standin

using namespace standin;

struct DevBinary {
    uint32_t magic, version;
    const void* data;
    uint64_t length;
};

struct ArgsEx {
    void* arguments;
    Placeholder* lists;
    uint32_t bytes;
    Placeholder tiling;
    uint16_t listCount;
    uint8_t hasTiling, isOnDevice, reserved[4];
};

struct TaskConfiguration {
    uint8_t unused[2], scheduleMode, alsoUnused[9];
    uint32_t localMemory;
};

extern "C" {

int rtRegisterAllKernel(const DevBinary* binary, void** handle) {
    STANDIN_TRY(beginOnDevice(__func__));
    return loadBinary(binary->data, binary->length, binary->magic, handle);
}

int rtDevBinaryUnRegister(void* handle) { return beginOnDevice(__func__) ?: forget("binary", handle); }

int rtGetC2cCtrlAddr(uint64_t* address, uint32_t* length) {
    *length = 32;
    return beginOnDevice(__func__) ?: syncAddress(reinterpret_cast<void**>(address));
}

int rtCtxGetOverflowAddr(void** address) { return beginOnDevice(__func__) ?: overflowAddress(address); }

int rtKernelLaunchWithHandleV2(void* binary, uint64_t key, uint32_t blocks, ArgsEx* given, void* l2, void* queue,
                               const TaskConfiguration* configuration) {
    STANDIN_TRY(beginOnDevice(__func__) ?: check("stream", queue));
    if (l2 || given->isOnDevice || (configuration && configuration->scheduleMode > 2)) {
        return fail(kInvalidParameter, "EE1003: bad launch configuration");
    }
    std::vector<Placeholder> placeholders(given->lists, given->lists + given->listCount);
    if (given->hasTiling) {
        placeholders.push_back(given->tiling);
    }
    return enqueueKernel(binary, key, blocks, configuration ? configuration->localMemory : 0, given->arguments,
                         given->bytes, placeholders.data(), placeholders.size());
}
}
