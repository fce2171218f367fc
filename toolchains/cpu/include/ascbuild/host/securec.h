// The bounds-checked C functions. Each returns EOK, or writes nothing past `capacity` and returns an error.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstddef>

using errno_t = int;

#define EOK 0
#define ERANGE_AND_RESET 162
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL

errno_t memset_s(void* destination, size_t capacity, int value, size_t count);
errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t count);
errno_t memmove_s(void* destination, size_t capacity, const void* source, size_t count);
errno_t strcpy_s(char* destination, size_t capacity, const char* source);
errno_t strcat_s(char* destination, size_t capacity, const char* source);
errno_t strncpy_s(char* destination, size_t capacity, const char* source, size_t count);

// These return the length written, or -1 when the text does not fit.
int sprintf_s(char* destination, size_t capacity, const char* format, ...);
int snprintf_s(char* destination, size_t capacity, size_t count, const char* format, ...);
int vsnprintf_s(char* destination, size_t capacity, size_t count, const char* format, va_list arguments);
