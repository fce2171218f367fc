// Follows the prelude where a program's source is compiled for cube cores.
#pragma once

#include <ascbuild/kernel/cube_side.h>

namespace ascbuild::program {
namespace {

// The priority gives its initialiser a section of its own. g++ would lose it in a precompiled header.
template <class Tag, class Held>
__attribute__((init_priority(101)))
const CubeSide cubeSide{typeid(Tag).name(), OnCube<Tag>::template run<Held>, sizeof(Held)};

template <class Tag, class Held>
void listCubeSide() {
    static_cast<void>(&cubeSide<Tag, Held>);
}

}  // namespace
}  // namespace ascbuild::program
