// A program of the package, run in a folder of its own. Whatever it does, the caller's process lives on.
#pragma once

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "elements.h"

namespace ascbuild::aclnn {

// That of this library, found as it loads, since the process may change its folder later.
inline const std::string& home = *[] {
    Dl_info library;
    dladdr(reinterpret_cast<void*>(typeOf), &library);
    const std::string name = library.dli_fname, folder = name.substr(0, name.rfind('/') + 1) + ".";
    char* const real = realpath(folder.c_str(), nullptr);
    auto* const path = new std::string((real ? real : folder) + "/");
    std::free(real);
    return path;
}();

// Once something has failed, `error` says what, and the rest does nothing.
class Child {
public:
    Child() {
        const char* const parent = std::getenv("TMPDIR");
        folder_ = std::string(parent && *parent ? parent : "/tmp") + "/aclnn-XXXXXX";
        if (!mkdtemp(folder_.data())) {
            fail("make the folder", std::exchange(folder_, ""));
        }
    }

    Child(const Child&) = delete;

    ~Child() {
        if (DIR* const folder = folder_.empty() ? nullptr : opendir(folder_.c_str())) {
            while (const dirent* const entry = readdir(folder)) {
                unlinkat(dirfd(folder), entry->d_name, 0);
            }
            closedir(folder);
            rmdir(folder_.c_str());
        }
    }

    void write(const std::string& name, const void* data, size_t bytes) {
        const int file = error.empty() ? open(pathOf(name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
        // The system reads the memory, so a wrong pointer is an error and no crash.
        const auto next = [&](size_t done) {
            return ::write(file, static_cast<const char*>(data) + done, bytes - done);
        };
        if (error.empty() && (file < 0 || !repeat(next, bytes))) {
            fail(errno == EFAULT ? "read the caller's memory for" : "write", pathOf(name));
        }
        close(file);
    }

    // Empty if there is no such file.
    std::string read(const std::string& name) {
        const int file = open(pathOf(name).c_str(), O_RDONLY | O_CLOEXEC);
        struct stat status;
        std::string bytes(file >= 0 && fstat(file, &status) == 0 ? status.st_size : 0, 0);
        if (!repeat([&](size_t done) { return ::read(file, &bytes[done], bytes.size() - done); }, bytes.size())) {
            fail("read", pathOf(name));
        }
        close(file);
        return bytes;
    }

    // Gives how it ended, in words. The program's path starts from the library's folder.
    std::string run(const char* program, std::vector<std::string> words) {
        words.insert(words.begin(), home + program);
        std::vector<char*> argv;
        for (std::string& word : words) {
            argv.push_back(word.data());
        }
        argv.push_back(nullptr);
        pid_t child = 0;
        if (!error.empty() || (errno = start(child, argv.data())) != 0) {
            return fail("start", words.front()), "";
        }
        int status = 0;
        while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
        }
        if (WIFSIGNALED(status)) {
            return WTERMSIG(status) == SIGALRM ? "did not return in time"
                                               : formatted("crashed: %s", strsignal(WTERMSIG(status)));
        }
        return formatted("ended with exit status %d", WEXITSTATUS(status));
    }

    std::string error;

private:
    std::string pathOf(const std::string& name) const { return folder_ + "/" + name; }

    void fail(const char* action, const std::string& what) {
        error = error.empty() ? formatted("cannot %s %s: %m", action, what.c_str()) : error;
    }

    template <class Move>
    static bool repeat(Move move, size_t bytes) {
        for (size_t done = 0; done < bytes;) {
            const ssize_t moved = move(done);
            if (moved == 0 || (moved < 0 && errno != EINTR)) {
                return false;
            }
            done += larger<ssize_t>(moved, 0);
        }
        return true;
    }

    // Its time limit needs signals that the caller may have blocked or ignored.
    int start(pid_t& child, char** argv) const {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addchdir_np(&actions, folder_.c_str());
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        sigset_t signals;
        sigemptyset(&signals);
        posix_spawnattr_setsigmask(&attributes, &signals);
        sigaddset(&signals, SIGALRM);
        posix_spawnattr_setsigdefault(&attributes, &signals);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
        const int failure = posix_spawn(&child, argv[0], &actions, &attributes, argv, environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        return failure;
    }

    std::string folder_;
};

}  // namespace ascbuild::aclnn
