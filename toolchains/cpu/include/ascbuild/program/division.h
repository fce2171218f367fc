// A division by zero that is a fault only once its result is used: see ascbuild/builder/translator/divisions.py.
#pragma once

#include <ascbuild/kernel/core.h>

namespace ascbuild::program {

struct Division {
    template <class Left, class Right>
    Division(const Left&, const Right& right, Site site = Site::here()) : site(site) {
        if constexpr (isInteger<Left> && isInteger<Right>) {
            isByZero = right == 0;
        }
    }

    void use() const {
        if (isByZero) {
            fault("crash", site, "%s", "the kernel crashed: integer division by zero");
        }
    }

    bool isByZero = false;
    Site site;
};

}  // namespace ascbuild::program
