// The host API as a program links it. No request tells it the chip, so it is compiled for one, with ASCBUILD_PLATFORM
// (ascbuild/platform_figures.py).
#include "api.cpp"
#include "utilities.cpp"

namespace ascbuild::host {

void Answer(const char* tag, const std::string& value) { std::fprintf(stderr, "%s: %s\n", tag, value.c_str()); }

void Fault(const std::string& message) {
    std::fprintf(stderr, "error: the program's host code failed: %s\n", message.c_str());
    std::exit(EXIT_FAILURE);
}

void Unsupported(const std::string& what) {
    std::fprintf(stderr, "error: ascbuild does not implement %s\n", what.c_str());
    std::exit(EXIT_FAILURE);
}

}  // namespace ascbuild::host
