// Hands macro-expanded text to ascbuild as a diagnostic, which works even where the C++ around it is wrong.
#pragma once

#define ASCBUILD_RECORD_TEXT(...) #__VA_ARGS__
#define ASCBUILD_RECORD_PRAGMA(...) _Pragma(ASCBUILD_RECORD_TEXT(__VA_ARGS__))
#define ASCBUILD_RECORD(kind, ...) ASCBUILD_RECORD_PRAGMA(message("@" kind " " ASCBUILD_RECORD_TEXT(__VA_ARGS__)))
