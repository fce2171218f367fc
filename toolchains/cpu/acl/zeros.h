// An array that starts as zeros. What is never touched of a large one costs nothing.
#pragma once

#include "findings.h"

namespace ascbuild::acl {

template <class T>
class Zeros {
public:
    Zeros() = default;
    Zeros(const Zeros&) = delete;
    ~Zeros() { clear(); }

    T* make(size_t count) {
        clear();
        const size_t bytes = (count + 1) * sizeof(T);
        isMapped_ = bytes > 1 << 16;
        void* const memory =
            isMapped_ ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                      : std::calloc(1, bytes);
        if (!memory || memory == MAP_FAILED) {
            findings.stop("environment",
                          formatted("cannot allocate the checker's %zu bytes: %m; try --no-check", bytes));
        }
        bytes_ = bytes;
        return start_ = static_cast<T*>(memory);
    }

    void clear() {
        if (T* const start = std::exchange(start_, nullptr)) {
            isMapped_ ? void(munmap(start, bytes_)) : std::free(start);
        }
    }

    // Null until it is made.
    T* get() const { return start_; }
    T& operator[](size_t index) const { return start_[index]; }

private:
    T* start_ = nullptr;
    size_t bytes_ = 0;
    bool isMapped_ = false;
};

}  // namespace ascbuild::acl
