// Precompiled, and included before every Ascend C source of a program.
#ifndef ASCBUILD_PROGRAM_PRELUDE_H
#define ASCBUILD_PROGRAM_PRELUDE_H

// Nearly every program includes some of these, and they take longer to read than all the rest of it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include <ascbuild/kernel/prelude.h>

#include <ascbuild/program/constants_from_bytes.h>
#include <ascbuild/program/division.h>
#include <ascbuild/program/launch.h>

#include <ascbuild/program/keywords.h>

#endif
