// One request in, one report out: runs a kernel library in a folder that holds its buffers.
// ascbuild/backends/cpu/protocol.py writes the request, and says what its fields mean.
#include <fcntl.h>
#include <sys/prctl.h>

#include "../observers/statistics.h"
#include "../observers/writers.h"
#include "../runtime/signals.h"
#include "arguments.h"
#include "observing.h"

namespace ascbuild::launcher {
namespace {

void* loadLibrary(const char* path) {
    void* const library = dlopen(path, RTLD_NOW);
    if (!library || !dlsym(library, "ascbuild_kernel")) {
        fail("load", "the kernel", dlerror());
    }
    return library;
}

// The file is the observer's memory, so nothing is left to save.
void observeWriters(sim::Launch& launch, const Record& record) {
    using Element = sim::Writers::Element;
    const size_t count = record.number("count");
    const int file = open(record.text("file"), O_RDWR | O_CREAT, 0600);
    errno = file < 0 ? errno : posix_fallocate(file, 0, count * sizeof(Element));
    void* const elements =
        errno ? MAP_FAILED : mmap(nullptr, count * sizeof(Element), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (elements == MAP_FAILED) {
        fail("create", record.text("file"));
    }
    launch.observe<sim::Writers>(launch.task.arguments[record.number("position")], record.number("width"),
                                 static_cast<Element*>(elements), count, record.number("element"));
}

[[noreturn]] void serve(char** request) {
    const Record settings(request, "launch"), replay(request, "replay"), arguments(request, "argument");
    sim::Device device(readKinds(request));
    void* const library = loadLibrary(settings.text("library"));
    const auto kernel = reinterpret_cast<KernelFunction>(dlsym(library, "ascbuild_kernel"));
    sim::Task task = readTask(request, device, kernel, settings.number("blocks"));
    task.tilingKey = settings.number("key");
    if (void* const mixOf = dlsym(library, "ascbuild_mix")) {
        task.mix = reinterpret_cast<MixFunction>(mixOf)();
    }
    if (void* const cubeKernel = dlsym(library, "ascbuild_cube_kernel")) {
        task.cubeKernel = reinterpret_cast<KernelFunction>(cubeKernel);
    }
    loadArguments(arguments, device, task, settings.number("system_workspace_bytes"), replay.number("edge"),
                  readFill(request));

    sim::Launch launch(std::move(task));
    launch.observe<ReportFile>();
    launch.observe<sim::Statistics>();
    observeAsAsked(launch, request, readOptions(request), dlsym(library, "ascbuild_is_watched"));
    for (Record record(request, "writers"); record; record = record.next()) {
        observeWriters(launch, record);
    }

    sim::catchCrashes();
    sim::limitTime(settings.number("timeout_ms"));
    const sim::Report& report = launch.run();
    if (report.isStopped) {
        // The kernel may have damaged the heap, so no destructor runs.
        std::fflush(stdout);
        _exit(1);
    }
    saveResults(arguments, launch.task);
    ReportFile::writeEnd(report);
    // The system takes the memory back sooner than destructors would.
    std::exit(0);
}

}  // namespace
}  // namespace ascbuild::launcher

int main(int, char** argv) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    ascbuild::launcher::serve(argv);
}
