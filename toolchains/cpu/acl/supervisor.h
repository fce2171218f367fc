// The way to the Python process that settles suspicions and gives findings their lines. The runtime sends JSON lines,
// and gets requests like the launcher's. ascbuild/backends/cpu/runtime_link.py is the other side.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "../launcher/report_lines.h"
#include "../launcher/request.h"

namespace ascbuild::acl {

using launcher::Line;
using launcher::Record;
using sim::formatted;

// For what cannot be told to the supervisor.
[[noreturn]] inline void giveUp(const char* why) {
    std::fflush(stdout);
    std::fprintf(stderr, "ascbuild: %s\n", why);
    _exit(3);
}

// Empty if it cannot be read.
inline std::string readText(const char* path) {
    std::string text;
    if (FILE* const file = std::fopen(path, "r")) {
        for (int byte; (byte = std::fgetc(file)) != EOF;) {
            text += static_cast<char>(byte);
        }
        std::fclose(file);
    }
    return text;
}

class Request {
public:
    Request() = default;
    Request(Request&&) = default;
    Request& operator=(Request&&) = default;

    // Each word ends in a zero.
    explicit Request(std::vector<char> text) : text_(std::move(text)) {
        for (size_t at = 0; at < text_.size(); at += std::strlen(&text_[at]) + 1) {
            words_.push_back(&text_[at]);
        }
        words_.push_back(nullptr);
    }

    const std::vector<char>& text() const { return text_; }
    char** words() { return words_.data(); }
    Record operator[](const char* name) { return {words(), name}; }

private:
    std::vector<char> text_;
    std::vector<char*> words_;
};

class Supervisor {
public:
    void connect() {
        const char* const inherited = std::getenv(kVariable);
        isParent_ = inherited;
        socket_ = inherited ? std::atoi(inherited) : startBeside();
        fcntl(socket_, F_SETFD, FD_CLOEXEC);
        unsetenv(kVariable);
        if (isParent_) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
        }
    }

    // Whether ascbuild has started the program, and not the other way round.
    bool isParent() const { return isParent_; }
    // A fork has the same socket, and must keep off it.
    bool isOurs() const { return getpid() == process_; }

    void send(const std::string& lines) const { send(lines.data(), lines.size()); }

    void send(const void* data, size_t bytes) const {
        for (auto* next = static_cast<const char*>(data); bytes != 0;) {
            const size_t sent = moved(::send(socket_, next, bytes, MSG_NOSIGNAL));
            next += sent;
            bytes -= sent;
        }
    }

    Request receive() const {
        uint32_t bytes;
        receive(&bytes, sizeof bytes);
        std::vector<char> text(bytes);
        receive(text.data(), bytes);
        return Request(std::move(text));
    }

    Request ask(const std::string& lines) const {
        send(lines);
        return receive();
    }

    // The same without the heap, for a signal handler. It gives only whether the answer has any words.
    bool tell(const char* lines) const {
        send(lines, std::strlen(lines));
        uint32_t bytes;
        receive(&bytes, sizeof bytes);
        char dropped;
        for (uint32_t i = 0; i < bytes; ++i) {
            receive(&dropped, 1);
        }
        return bytes != 0;
    }

private:
    static constexpr const char* kVariable = "ASCBUILD_SUPERVISOR";

    void receive(void* data, size_t bytes) const {
        for (auto* next = static_cast<char*>(data); bytes != 0;) {
            const size_t received = moved(recv(socket_, next, bytes, 0));
            next += received;
            bytes -= received;
        }
    }

    static size_t moved(ssize_t result) {
        if (result == 0 || (result < 0 && errno != EINTR)) {
            giveUp("the process that checks this program has gone; if ascbuild has moved, build the program again");
        }
        return result < 0 ? 0 : result;
    }

    // The program keeps its process, its terminal and its debugger. The supervisor is no child that it could wait for.
    static int startBeside() {
        Dl_info library;
        dladdr(reinterpret_cast<void*>(startBeside), &library);
        const std::string name = library.dli_fname, path = name.substr(0, name.rfind('/') + 1) + "supervisor";
        std::string python = readText(path.c_str());
        const size_t end = python.find('\n');
        int ends[2];
        if (end == std::string::npos || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
            giveUp(formatted("cannot start the checker by way of %s; build the program again", path.c_str()).c_str());
        }
        const std::string folder = python.substr(end + 1, python.find('\n', end + 1) - end - 1);
        python.resize(end);
        if (const pid_t child = fork()) {
            waitpid(child, nullptr, 0);
        } else {
            if (setsid() >= 0 && fork() == 0 && dup2(ends[1], 0) == 0 && dup2(2, 1) == 1) {
                execl(python.c_str(), python.c_str(), "-c",
                      "import sys; sys.path[0] = sys.argv[1]; from ascbuild.backends.cpu.attendant import main; main()",
                      folder.c_str(), nullptr);
                std::fprintf(stderr, "ascbuild: cannot start %s: %m\n", python.c_str());
            }
            _exit(0);
        }
        close(ends[1]);
        return ends[0];
    }

    const pid_t process_ = getpid();
    int socket_ = -1;
    bool isParent_ = false;
};

// The runtime's state is never destroyed, since a program's own destructors may still call it.
inline Supervisor& supervisor = *new Supervisor;

}  // namespace ascbuild::acl
