// Under `run --gdb`, each fault stops the debugger.
#pragma once

#include "../runtime/launch.h"

namespace ascbuild::sim {

class Debugger final : public Observer {
public:
    explicit Debugger(Launch& launch) : launch_(launch) {}

    void onFinding(const Finding& finding) override {
        if (finding.isFault && !launch_.isStopped()) {
            pauseAt(finding);
        }
    }

    // The finding that stops the launch waits for the report, since the user may well quit there.
    void onReport(const Report& report) override {
        if (report.isStopped) {
            pauseAt(report.findings.back());
        }
    }

private:
    static void pauseAt(const Finding& finding) {
        std::fflush(stdout);
        std::fprintf(stderr, "%s: %s\n", finding.kind, finding.message);
        raise(SIGTRAP);
    }

    Launch& launch_;
};

}  // namespace ascbuild::sim
