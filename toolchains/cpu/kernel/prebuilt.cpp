// Defines the functions that are marked ASCBUILD_PREBUILT. Every header that has one must be reached from here.
#define ASCBUILD_MAKES_PREBUILT
#include <ascbuild/kernel/classic/copy.h>
#include <ascbuild/kernel/classic/mask.h>
#include <ascbuild/kernel/classic/pipe.h>
#include <ascbuild/kernel/core_variables.h>
