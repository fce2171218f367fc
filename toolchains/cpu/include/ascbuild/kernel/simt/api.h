// The SIMT API of ascend950, in its C and AscendC::Simt spellings.
#pragma once

#include <ascbuild/kernel/simt/threads.h>
