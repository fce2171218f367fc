// The SIMT API of ascend950, in its C and AscendC::Simt spellings.
#pragma once

#include <ascbuild/kernel/simt/address_spaces.h>
#include <ascbuild/kernel/simt/atomics.h>
#include <ascbuild/kernel/simt/constants.h>
#include <ascbuild/kernel/simt/float16.h>
#include <ascbuild/kernel/simt/float8.h>
#include <ascbuild/kernel/simt/conversions.h>
#include <ascbuild/kernel/simt/integers.h>
#include <ascbuild/kernel/simt/math.h>
#include <ascbuild/kernel/simt/threads.h>
#include <ascbuild/kernel/simt/vectors.h>
#include <ascbuild/kernel/simt/warp.h>
