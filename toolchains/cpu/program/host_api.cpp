// The host API as a program links it. No request tells it the chip, so it is compiled with the figures of all, in
// ASCBUILD_PLATFORMS (ascbuild/platform_figures.py), and asks the ACL runtime.
#include <sstream>

#include "../runtime/host/api.cpp"
#include "../runtime/host/utilities.cpp"

extern "C" const char* aclrtGetSocName();

namespace {

fe::PlatFormInfos PlatformOf(const std::string& chip) {
    std::istringstream words(std::map<std::string, const char*>{ASCBUILD_PLATFORMS}.at(chip));
    std::map<std::string, std::map<std::string, std::string>> sections;
    for (std::string label, key, value; words >> label >> key >> value;) {
        sections[label][key] = value;
    }
    fe::PlatFormInfos platform;
    for (const auto& [label, values] : sections) {
        platform.SetPlatformRes(label, values);
    }
    return platform;
}

}  // namespace

namespace ascbuild::host {

fe::PlatFormInfos& Platform() {
    static fe::PlatFormInfos platform = PlatformOf(aclrtGetSocName());
    return platform;
}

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
