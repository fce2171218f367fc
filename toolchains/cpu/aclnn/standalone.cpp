// aclnn with no ACL runtime and no supervisor, on the caller's own memory. Tiling and kernels run in the programs of a
// cpu package, which lie beside this library, so their faults become statuses. A launch is over when it returns.
#include <utility>

#include "api/arguments.cpp"
#include "api/executors.cpp"
#include "api/operators.cpp"
#include "children.h"

namespace ascbuild::aclnn {
namespace {

thread_local std::string message;
thread_local bool hasMessage;

std::vector<std::string> linesOf(const std::string& text) {
    std::vector<std::string> lines;
    for (size_t from = 0, to; (to = text.find('\n', from)) != std::string::npos; from = to + 1) {
        lines.push_back(text.substr(from, to - from));
    }
    return lines;
}

// The text of a field in a line of launcher/report_lines.h, which escapes only as \u00XX.
std::string fieldOf(const std::string& line, const std::string& field) {
    const std::string opening = "\"" + field + "\": \"";
    const size_t found = line.find(opening);
    std::string text;
    for (size_t at = found + opening.size(); found != std::string::npos && at < line.size() && line[at] != '"';) {
        const bool isEscape = line[at] == '\\';
        text += isEscape ? fromHex(line.substr(at + 4, 2).c_str()) : line.substr(at, 1);
        at += isEscape ? 6 : 1;
    }
    return text;
}

// The launcher's `argument` records, and the files that go with them.
class LaunchFiles {
public:
    explicit LaunchFiles(Child& child) : child_(child) {}

    void addTensor(const Operand& operand, uint8_t* workspace, bool isWritten) {
        uint8_t* const address = addressOf(operand, workspace);
        if (operand.values) {
            return addBytes(operand.name, "in", *operand.values);
        }
        if (!address && operand.elements() != 0) {
            return add(operand.name, "null", 0);
        }
        addMemory(operand.name, address, operand.copiedTo ? operand.bytes() : operand.reach(), isWritten);
    }

    // Tensors that start at one address share their memory, as for a call in place.
    void addMemory(const std::string& name, uint8_t* address, size_t bytes, bool isWritten) {
        for (Memory& earlier : memories_) {
            if (earlier.address == address && address) {
                earlier.bytes = larger(earlier.bytes, bytes);
                earlier.isWritten |= isWritten;
                return add(name, "alias", earlier.position);
            }
        }
        memories_.push_back({arguments_.size(), address, bytes, isWritten});
        add(name, "in", 0);
    }

    void addBytes(const std::string& name, const char* role, const std::string& bytes) {
        child_.write(std::to_string(arguments_.size()), bytes.data(), bytes.size());
        add(name, role, bytes.size());
    }

    void add(const std::string& name, const char* role, size_t size) { arguments_.push_back({name, role, size}); }

    void finish(std::vector<std::string>& words) {
        for (const auto& [position, address, bytes, isWritten] : memories_) {
            child_.write(std::to_string(position), address, bytes);
            arguments_[position].role = isWritten ? "inout" : "in";
            arguments_[position].size = bytes;
        }
        for (const auto& [name, role, size] : arguments_) {
            words.insert(words.end(),
                         {"argument", "name=" + name, formatted("role=%s", role), formatted("size=%zu", size)});
        }
    }

    // What has not changed is left alone, since it may be read-only.
    void bringBack() const {
        for (const auto& [position, address, bytes, isWritten] : memories_) {
            const std::string result = isWritten ? child_.read(std::to_string(position)) : "";
            if (child_.error.empty() && !result.empty() && std::memcmp(address, result.data(), result.size()) != 0) {
                std::memcpy(address, result.data(), result.size());
            }
        }
    }

private:
    struct Memory {
        size_t position;
        uint8_t* address;
        size_t bytes;
        bool isWritten;
    };

    struct Entry {
        std::string name;
        const char* role;
        size_t size;
    };

    Child& child_;
    std::vector<Entry> arguments_;
    std::vector<Memory> memories_;
};

// The members of lists come after the tiling data, and their descriptors name them by position.
void addArguments(LaunchFiles& files, const Executor& executor, uint8_t* workspace) {
    const std::vector<Port>& ports = executor.op.ports;
    uint64_t next = ports.size() + (executor.shapeBytes() != 0) + 2;
    for (size_t port = 0; port < ports.size(); ++port) {
        const std::vector<Operand>& members = executor.membersOf(port);
        if (ports[port].isList) {
            std::vector<uint64_t> positions(members.size());
            std::generate(positions.begin(), positions.end(), [&] { return next++; });
            files.addBytes("tensor list", "list", listDescriptor(members, positions));
        } else if (members.empty()) {
            files.add("omitted", "null", 0);
        } else {
            files.addTensor(members.front(), workspace, executor.isWritten(port));
        }
    }
    if (executor.shapeBytes() != 0) {
        files.addMemory("output shapes", workspace + executor.shapesAt, executor.shapeBytes(), true);
    }
    const Tiling& tiling = *executor.tiling;
    files.add("workspace", "workspace", tiling.workspaces.empty() ? 0 : tiling.workspaces.front());
    files.addBytes("tiling data", "in", tiling.data);
    for (size_t port = 0; port < ports.size(); ++port) {
        for (size_t i = 0; ports[port].isList && i < executor.membersOf(port).size(); ++i) {
            files.addTensor(executor.membersOf(port)[i], workspace, executor.isWritten(port));
        }
    }
}

aclnnStatus findKernel(const Call& call, const Executor& executor, Tiling& tiling) {
    for (const Record& binary : executor.op.all("binary")) {
        const Sizes keys = numbersIn(binary.text("keys"));
        if (binary.is("variant", executor.variant) && std::count(keys.begin(), keys.end(), int64_t(tiling.key))) {
            tiling.library = home + binary.text("path");
            return OK;
        }
    }
    return call.refuse(kNoKernel, formatted("tiling chose key %" PRIu64 ", which the kernel for %s was not built for",
                                            tiling.key, executor.variant));
}

}  // namespace

aclnnStatus Call::refuse(aclnnStatus status, const std::string& text) const {
    message = name + (": " + text);
    hasMessage = true;
    return status;
}

aclnnStatus Call::blame(const char* kind, aclnnStatus status, const std::string& text) const {
    const bool isOurs = std::strcmp(kind, "unsupported") == 0;
    return refuse(status, (isOurs ? "ascbuild does not implement " : kind + std::string(": ")) + text);
}

bool Call::sharesMemory() { return true; }

// ascbuild/backends/cpu/host_program.py describes the answer.
aclnnStatus Call::tile(const Executor& executor, const std::string& question, Tiling& tiling) const {
    Child child;
    child.write("request", question.data(), question.size());
    std::string ending = child.run(executor.op.record.text("host"), {"request", "answer"}), errors;
    bool isDone = false;
    for (const std::string& line : linesOf(child.read("answer"))) {
        const size_t space = smaller(line.find(' '), line.size());
        const std::string tag = line.substr(0, space), value = fromHex(line.c_str() + space + (space < line.size()));
        const uint64_t number = std::strtoull(value.c_str(), nullptr, 10);
        if (tag == "key") {
            tiling.key = number;
        } else if (tag == "block_dim") {
            tiling.blocks = number;
        } else if (tag == "workspace") {
            tiling.workspaces.push_back(number);
        } else if (tag == "data") {
            tiling.data = value;
        } else if (tag == "rejected") {
            ending = "rejected these inputs";
        } else if (tag == "fault" || tag == "unsupported") {
            ending = (tag == "fault" ? "failed: " : "needs what ascbuild does not implement: ") + value;
        } else if (tag == "error" || (tag == "cause" && !value.empty())) {
            errors += "\n  " + value;
        }
        tiling.fillsOutputs &= tag != "unfilled";
        isDone |= tag == "done";
    }
    if (!child.error.empty()) {
        return refuse(kRuntimeError, child.error);
    }
    return isDone ? findKernel(*this, executor, tiling)
                  : refuse(kTilingError,
                           formatted("the tiling of %s ", executor.op.record.text("name")) + ending + errors);
}

aclnnStatus Call::admit(const std::string&, const uint8_t*, size_t) const { return OK; }

aclnnStatus Call::copy(const View& view, uint8_t* dense, bool isToView) const {
    view.forSlabs([&](const Slab& slab) {
        uint8_t *strided = view.start() + slab.viewOffset, *packed = dense + slab.denseOffset;
        for (size_t row = 0; row < slab.height; ++row, strided += slab.pitch, packed += slab.width) {
            std::memcpy(isToView ? strided : packed, isToView ? packed : strided, slab.width);
        }
    });
    return OK;
}

aclnnStatus Call::store(uint8_t* to, const std::string& content) const {
    content.copy(reinterpret_cast<char*>(to), content.size());
    return OK;
}

aclnnStatus Call::fetch(const uint8_t* from, std::string& content) const {
    std::memcpy(content.data(), from, content.size());
    return OK;
}

aclnnStatus Call::run(const Executor& executor, uint8_t* workspace) const {
    const Tiling& tiling = *executor.tiling;
    std::vector<std::string> words{"launch", "library=" + tiling.library, formatted("key=%" PRIu64, tiling.key),
                                   formatted("blocks=%u", tiling.blocks)};
    // The description ends with the rest of this record, and those of the chip.
    char** word = executor.op.words;
    while (std::strcmp(*word++, "launch") != 0) {
    }
    for (; *word; ++word) {
        words.push_back(*word);
    }
    Child child;
    LaunchFiles files(child);
    addArguments(files, executor, workspace);
    files.finish(words);
    const std::string ending = child.run(executor.op.record.text("launcher"), std::move(words));
    const std::vector<std::string> report = linesOf(child.read("report"));
    for (const std::string& line : report) {
        if (fieldOf(line, "type") == "finding" && line.find("\"is_warning\": false") != std::string::npos) {
            return blame(fieldOf(line, "kind").c_str(), kRuntimeError, fieldOf(line, "message"));
        }
    }
    if (child.error.empty() && (report.empty() || report.back().find("\"stopped\": false") == std::string::npos)) {
        return blame("crash", kRuntimeError, "the kernel's process " + ending);
    }
    files.bringBack();
    return child.error.empty() ? OK : refuse(kRuntimeError, child.error);
}

}  // namespace ascbuild::aclnn

const char* aclGetRecentErrMsg() { return std::exchange(hasMessage, false) ? message.c_str() : nullptr; }
