// Objects that never move, and end with their owner. Every first run waits for the simulator to compile, and a vector
// of unique_ptr for each type would take several times as long.
#pragma once

#include <utility>

namespace ascbuild::sim {

class Owned {
public:
    Owned() = default;
    Owned(const Owned&) = delete;
    ~Owned() { clear(); }

    template <class T, class... Arguments>
    T* make(Arguments&&... arguments) {
        auto* const holder = new Holder<T>(std::forward<Arguments>(arguments)...);
        holder->older = std::exchange(newest_, holder);
        return &holder->value;
    }

    // The newest ends first.
    __attribute__((noinline)) void clear() {
        while (newest_) {
            delete std::exchange(newest_, newest_->older);
        }
    }

private:
    struct Link {
        virtual ~Link() = default;
        Link* older;
    };

    template <class T>
    struct Holder : Link {
        template <class... Arguments>
        explicit Holder(Arguments&&... arguments) : value(std::forward<Arguments>(arguments)...) {}
        T value;
    };

    Link* newest_ = nullptr;
};

}  // namespace ascbuild::sim
