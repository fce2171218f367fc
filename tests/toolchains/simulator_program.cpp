// Uses the simulator as a library: `program SCENE LIBRARY LIBRARY`. test_simulator.py has the kernels.
#include <thread>

#include <observers/checker.h>
#include <observers/statistics.h>
#include <runtime/signals.h>

#include "barrier_counter.h"

using namespace ascbuild;
using namespace ascbuild::sim;

constexpr uint32_t kCores = 4;
enum Key { kSound, kCrashing };

class Run {
public:
    Run(Device& device, const char* library, Key key, int32_t* arrivals, int32_t company)
        : results_(reinterpret_cast<int32_t*>(device.allocate(kCores * sizeof(int32_t)))),
          launch(task(device, library, key, arrivals, company)) {
        launch.observe<Checker>();
        launch.observe<Statistics>();
    }

    void operator()() { report_ = &launch.run(); }

    void print() const {
        for (uint32_t core = 0; core < kCores; ++core) {
            std::printf("%d ", results_[core]);
        }
        for (const Figure& figure : report_->figures) {
            std::printf("%s=%" PRIu64 " ", figure.name, figure.value);
        }
        for (const Finding& finding : report_->findings) {
            std::printf("%s ", finding.kind);
        }
        std::puts(report_->isStopped ? "stopped" : "finished");
    }

private:
    Task task(Device& device, const char* library, Key key, int32_t* arrivals, int32_t company) {
        company_ = company;
        auto* const results = reinterpret_cast<uint8_t*>(results_);
        return {reinterpret_cast<KernelFunction>(dlsym(dlopen(library, RTLD_NOW), "ascbuild_kernel")),
                device.kind("vector"),
                kCores,
                key,
                {results, reinterpret_cast<uint8_t*>(arrivals), reinterpret_cast<uint8_t*>(&company_)},
                {{"results", results, kCores * sizeof(int32_t)}}};
    }

    int32_t* const results_;
    int32_t company_;
    const Report* report_;

public:
    Launch launch;
};

int main(int, char** argv) {
    const std::string scene = argv[1];
    Device device({{"vector", kCores, {1 << 16}, {true, true, false, false, true, true}}});
    catchCrashes();
    int32_t arrivals = 0;
    const int32_t company = scene == "together" ? 4 : 1;
    Run runs[] = {{device, argv[2], kCrashing, &arrivals, company},
                  {device, argv[2], kSound, &arrivals, company},
                  {device, argv[3], kSound, &arrivals, company},
                  {device, argv[3], kSound, &arrivals, company}};
    std::vector<std::thread> threads;
    for (Run& run : runs) {
        if (scene == "counted") {
            run.launch.observe<BarrierCounter>();
        }
        if (scene == "together") {
            threads.emplace_back([&run] { run(); });
        } else {
            run();
        }
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    for (const Run& run : runs) {
        run.print();
    }
}
