// Finds an operator's tiling and binary in the installed packages, by the index that each kind of function reads.
#pragma once

#include <dlfcn.h>
#include <sys/utsname.h>

#include <filesystem>
#include <fstream>

#include <ascbuild/host/platform.h>

#include "../json.h"
#include "tensors.h"

namespace standin {

inline std::string contentOf(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

// Null if there is no such file.
inline Json jsonAt(const std::string& path) {
    const std::string text = contentOf(path);
    const char* next = text.c_str();
    return text.empty() ? Json() : Json::parse(next);
}

inline const Json& facts() {
    static const Json read = [] {
        Dl_info self;
        dladdr(reinterpret_cast<void*>(&contentOf), &self);
        return jsonAt(std::filesystem::path(self.dli_fname).replace_filename("standin_facts.json"));
    }();
    return read;
}

inline int numberNamed(const std::string& kind, const Json& name) {
    return std::stoi(facts().at("numbers").at(kind + name.text).text);
}

inline const std::string& family() { return facts().at("families").at(chip().name).text; }

// The `op_impl/ai_core/tbe` of each package, the first to win. As in CANN, the environment is read once, and a library
// that does not load fails only the calls that need it.
inline const std::vector<std::string>& packages() {
    static const std::vector<std::string> found = [] {
        std::vector<std::string> folders;
        std::istringstream entries(std::getenv("ASCEND_CUSTOM_OPP_PATH") ?: "");
        for (std::string entry; std::getline(entries, entry, ':');) {
            folders.push_back(entry + "/op_impl/ai_core/tbe");
        }
        utsname machine;
        uname(&machine);
        const std::string library =
            std::string("/op_tiling/lib/linux/") + machine.machine + "/libcust_opmaster_rt2.0.so";
        std::for_each(folders.rbegin(), folders.rend(),
                      [&](const auto& one) { dlopen((one + library).c_str(), RTLD_NOW); });
        const Json& sections = facts().at("chips").at(chip().name);
        for (const std::string& label : sections.keys) {
            std::map<std::string, std::string> values;
            for (const std::string& key : sections.at(label).keys) {
                values[key] = sections.at(label).at(key).text;
            }
            ascbuild::host::Platform().SetPlatformRes(label, values);
        }
        return folders;
    }();
    require(std::getenv("ASCEND_OPP_PATH"), 561107, "ASCEND_OPP_PATH is not set");
    return found;
}

struct Binary {
    std::string path;
    Json described;
    void* handle;
};

inline const Binary& loaded(const std::string& path) {
    static std::map<std::string, Binary> binaries;
    if (!binaries.count(path)) {
        // CANN cuts the path at its first ".o".
        const Json described = jsonAt(path.substr(0, path.find(".o")) + ".json");
        require(described.find("magic"), 561108, "cannot read the JSON of " + path);
        const std::string image = contentOf(path), &magic = described.at("magic").text;
        const uint32_t number = magic == "RT_DEV_BINARY_MAGIC_ELF_AIVEC"    ? 0x41415246
                                : magic == "RT_DEV_BINARY_MAGIC_ELF_AICUBE" ? 0x41494343
                                                                            : 0x43554245;
        void* handle;
        require(!loadBinary(image.data(), image.size(), number, &handle), 361001, "cannot load " + path);
        binaries[path] = {path, described, handle};
    }
    return binaries[path];
}

// A generated function compares its key exactly: it knows nothing of `DtypeByte`.
inline const Binary& binaryByKey(const std::string& type, const std::string& key) {
    for (const std::string& package : packages()) {
        const Json index = jsonAt(package + "/kernel/config/" + family() + "/binary_info_config.json");
        for (const Json& entry : index.find(type) ? index.at(type).at("binaryList").items : std::vector<Json>()) {
            for (const Json& listed : entry.at("simplifiedKey").items) {
                if (listed.text == key) {
                    return loaded(package + "/kernel/" + entry.at("binPath").text);
                }
            }
        }
    }
    throw Refusal{ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "no binary_info_config.json has the key " + key};
}

inline bool serves(const Json* listed, const std::vector<Port>& ports) {
    for (size_t i = 0; listed && i < listed->items.size() && i < ports.size(); ++i) {
        const Json& slot = listed->items[i];
        const Json& wanted = slot.kind == Json::kArray ? slot.items.at(0) : slot;
        if (ports[i].empty() || wanted.kind == Json::kNull) {
            continue;
        }
        const auto dtype = static_cast<op::DataType>(numberNamed("dtype", wanted.at("dtype")));
        const op::DataType given = ports[i][0]->dtype;
        const Json* mode = wanted.find("dtype_match_mode");
        const bool isAlike = mode && mode->text == "DtypeByte" && GetSizeByDataType(dtype) == GetSizeByDataType(given);
        if (dtype != given && !isAlike) {
            return false;
        }
    }
    return (listed ? listed->items.size() : 0) == ports.size();
}

// A hand-written one goes from the ops-info to the operator's own list.
inline const Binary& binaryByTensors(const std::string& type, const std::vector<Port>& inputs,
                                     const std::vector<Port>& outputs) {
    for (const std::string& package : packages()) {
        const Json infos = jsonAt(package + "/config/" + family() + "/aic-" + family() + "-ops-info.json");
        if (!infos.find(type)) {
            continue;
        }
        const std::string file = infos.at(type).at("opFile").at("value").text;
        const Json listing = jsonAt(package + "/kernel/config/" + family() + "/" + file + ".json");
        for (const Json& entry : listing.at("binList").items) {
            const bool isUsual = !entry.find("deterministic") || entry.at("deterministic").text != "true";
            if (isUsual && serves(entry.find("inputs"), inputs) && serves(entry.find("outputs"), outputs)) {
                const std::filesystem::path path = package + "/kernel/" + entry.at("binInfo").at("jsonFilePath").text;
                return loaded(std::filesystem::path(path).replace_extension(".o"));
            }
        }
    }
    throw Refusal{ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "no package has a binary of " + type + " for these tensors"};
}

}  // namespace standin
