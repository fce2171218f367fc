// The C library that host code uses. What has no body is built into the numpy backend, or refused when it is called.
#pragma once

#include <ascbuild/reader/std/math.h>

#define EINVAL 22
#define ERANGE 34
#define _IONBF 2
#define PRId32 "d"
#define PRId64 "ld"
#define PRIu32 "u"
#define PRIu64 "lu"
#define PRIx64 "lx"
#define va_start __builtin_va_start
#define va_end __builtin_va_end
#ifndef __CCE_AICORE__
#define assert(condition) ((condition) ? void() : abort())
#endif

using va_list = __builtin_va_list;
using rlim_t = unsigned long;
struct FILE;
inline FILE *stdout, *stderr;

[[noreturn]] void abort();
[[noreturn]] void _Exit(int);
unsigned alarm(unsigned);
int atoi(const char*);
char* getenv(const char*);
size_t strlen(const char*), strnlen(const char*, size_t);
size_t fread(void*, size_t, size_t, FILE*);
int fflush(FILE*), fputc(int, FILE*), fputs(const char*, FILE*), fprintf(FILE*, const char*, ...);
int snprintf(char*, size_t, const char*, ...), vsnprintf(char*, size_t, const char*, va_list);
#ifndef __CCE_AICORE__
int printf(const char*, ...);
#endif
int memcmp(const void*, const void*, size_t);
inline void* memcpy(void* to, const void* from, size_t size) { return __builtin_memcpy(to, from, size); }
inline void* memmove(void* to, const void* from, size_t size) { return __builtin_memmove(to, from, size); }
inline void* memset(void* to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

namespace std {
using ::_Exit, ::abort, ::atoi, ::fflush, ::FILE, ::fprintf, ::fputc, ::fputs, ::fread, ::getenv, ::memcmp, ::memcpy,
    ::memmove, ::memset, ::snprintf, ::strlen, ::vsnprintf;
#ifndef __CCE_AICORE__
using ::printf;
#endif
}  // namespace std
