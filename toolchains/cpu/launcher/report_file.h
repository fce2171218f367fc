// Writes the file `report`: each finding as it comes, in case the process is killed, and last how the launch ended.
#pragma once

#include <cerrno>

#include "../runtime/launch.h"
#include "report_lines.h"

namespace ascbuild::launcher {

class ReportFile final : public sim::Observer {
public:
    ReportFile() = default;
    explicit ReportFile(sim::Launch&) {}

    void onFinding(const sim::Finding& finding) override { append(findingLine(finding)); }

    // A launch that has finished is not over until its results are saved.
    void onReport(const sim::Report& report) override {
        if (report.isStopped) {
            writeEnd(report);
        }
    }

    static void writeEnd(const sim::Report& report) { append(endLine(report)); }

private:
    static void append(const std::string& line) {
        if (FILE* const file = std::fopen("report", "a")) {
            std::fputs(line.c_str(), file);
            std::fclose(file);
        }
    }
};

// For a failure of this machine, outside a launch. `errno` has the cause, unless `cause` does.
[[noreturn]] inline void fail(const char* action, const char* what, const char* cause = std::strerror(errno)) {
    ReportFile().onFinding({"environment", sim::formatted("cannot %s '%s': %s", action, what, cause).c_str()});
    ReportFile::writeEnd({{}, true, {}});
    std::exit(1);
}

}  // namespace ascbuild::launcher
