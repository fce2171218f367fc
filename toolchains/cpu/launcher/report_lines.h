// A report as JSON objects, one a line. ascbuild/backends/cpu/protocol.py reads them.
#pragma once

#include "../runtime/report.h"

namespace ascbuild::launcher {

class Line {
public:
    explicit Line(const char* type) : json_("{") { text("type", type); }

    __attribute__((noinline)) Line& text(const char* field, const char* value) {
        json(field, "\"");
        for (; *value; ++value) {
            const unsigned char byte = *value;
            if (byte < ' ' || byte == '"' || byte == '\\') {
                json_ += sim::formatted("\\u%04x", byte);
            } else {
                json_ += *value;
            }
        }
        json_ += '"';
        return *this;
    }

    Line& number(const char* field, int64_t value) { return json(field, sim::formatted("%" PRId64, value).c_str()); }
    Line& flag(const char* field, bool value) { return json(field, value ? "true" : "false"); }

    __attribute__((noinline)) Line& json(const char* field, const char* value) {
        json_.append(json_.size() > 1 ? ", \"" : "\"").append(field).append("\": ").append(value);
        return *this;
    }

    __attribute__((noinline)) std::string done() const { return json_ + "}\n"; }

private:
    std::string json_;
};

inline std::string findingLine(const sim::Finding& finding) {
    Line line("finding");
    line.text("kind", finding.kind).text("message", finding.message).flag("is_warning", finding.isWarning);
    if (finding.core >= 0) {
        line.number("core", finding.core);
    }
    if (finding.isOnCube) {
        line.flag("is_on_cube", true);
    }
    if (finding.spot.tensor) {
        line.text("tensor", finding.spot.tensor).number("offset", finding.spot.offset);
    }
    return line.text("trail", finding.trail).text("related", finding.related).done();
}

inline std::string endLine(const sim::Report& report) {
    std::string figures = "{";
    for (const auto& [name, value] : report.figures) {
        figures += sim::formatted("%s\"%s\": %" PRIu64, figures.size() > 1 ? ", " : "", name, value);
    }
    return Line("end").flag("stopped", report.isStopped).json("figures", figures.append("}").c_str()).done();
}

}  // namespace ascbuild::launcher
