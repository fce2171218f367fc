// The basic API of the cube cores.
#pragma once

#include <ascbuild/kernel/cube/fixpipe.h>
#include <ascbuild/kernel/cube/image_loads.h>
#include <ascbuild/kernel/cube/mmad.h>
