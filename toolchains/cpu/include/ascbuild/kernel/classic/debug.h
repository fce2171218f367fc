// Printing and assertions.
#pragma once

#include <ascbuild/kernel/constraints/scalar.h>
#include <ascbuild/kernel/core.h>
#include <ascbuild/kernel/instructions.h>

extern "C" int printf(const char*, ...);

#ifdef ASCBUILD_PROGRAM
// A program's host code keeps the C library's assertions. In a kernel they are findings, even those of <cassert>.
extern "C" {
[[gnu::noreturn]] void ascbuild_host_assert_fail(const char*, const char*, unsigned, const char*) noexcept
    __asm__("__assert_fail");
[[gnu::noreturn]] inline void ascbuild_assert_fail(const char* condition, const char* file, unsigned line,
                                                   const char* function) noexcept {
    if (ascbuild::isOnCore()) {
        ascbuild::fault("assertion", ascbuild::Site(file, line), "assertion failed: %s", condition);
    }
    ascbuild_host_assert_fail(condition, file, line, function);
}
}
#define __assert_fail ascbuild_assert_fail
#endif

namespace ascbuild::classic {

// On the device a value's own type decides its width, whatever the format says: %d prints an int64_t whole.
struct Printed {
    int64_t integer = 0;
    double real = 0;
    uint32_t bytes = 8;
    bool isPointer = false;
    bool isReal = false;

    template <class T>
    Printed(T* pointer) : integer(reinterpret_cast<int64_t>(pointer)), isPointer(true) {}
    template <class T>
    Printed(T value)
        : integer(static_cast<int64_t>(Wide<T>(value))),
          real(static_cast<double>(Wide<T>(value))),
          bytes(sizeof(T)),
          isReal(isFloating<T>) {}

    bool suits(char letter) const {
        return letter == 's' ? isPointer : isReal == (__builtin_strchr("fFeEgGaA", letter) != nullptr);
    }
};

struct Text {
    char chars[1024];
    uint32_t length = 0;

    template <class... Values>
    void add(const char* format, Values... values) {
        length += larger(__builtin_snprintf(chars + length, sizeof chars - length, format, values...), 0);
        length = smaller<uint32_t>(length, sizeof chars - 1);
    }
};

// The parts of a conversion that starts at `percent`.
inline const char* modifiersOf(const char* percent) {
    return percent + 1 + __builtin_strspn(percent + 1, "+-# .0123456789");
}
inline const char* letterOf(const char* percent) {
    return modifiersOf(percent) + __builtin_strspn(modifiersOf(percent), "hlzjtL");
}

// A variadic call has no parameter for its site, so the user's line is found on the stack.
[[gnu::noinline]] inline void checkFormat(const char* format, const Printed* values, int count,
                                          Site site = Site::here()) {
    int conversions = 0;
    bool isPlain = __builtin_strpbrk(format, "\a\b\f\r\t\v") == nullptr;
    while ((format = __builtin_strchr(format, '%')) && *letterOf(format) != 0) {
        const char* const letter = letterOf(format);
        if (*letter != '%' && conversions < count) {
            ASCBUILD_CONSTRAINTS(printf, each)
        }
        isPlain = isPlain && modifiersOf(format) == format + 1 && __builtin_strchr("diuxfFsp%", *letter);
        conversions += *letter != '%';
        format = letter + 1;
    }
    ASCBUILD_CONSTRAINTS(printf, all)
    if (!isPlain) {
        warn("discouraged",
             "the device's printf has no widths, precisions or escapes but a newline; use plain %d, %u, %x, %f, %s and "
             "%p",
             site);
    }
}

// Adds the next character or conversion of `format` to `text`, and returns the rest.
[[gnu::noinline]] inline const char* formatNext(Text& text, const char* format, const Printed*& value,
                                                const Printed* end) {
    const char *const modifiers = modifiersOf(format), *const letter = letterOf(format);
    if (*format != '%' || *letter == '%' || *letter == 0 || value == end) {
        text.add("%c", *format);
        return format + 1 + (*format == '%' && format[1] == '%');
    }
    const bool isInteger = __builtin_strchr("diuxXo", *letter);
    Text conversion;
    conversion.add("%.*s%s%c", static_cast<int>(modifiers - format), format, isInteger ? "ll" : "", *letter);
    if (__builtin_strchr("fFeEgGaA", *letter)) {
        text.add(conversion.chars, value->real);
    } else if (isInteger) {
        const bool isSigned = *letter == 'd' || *letter == 'i';
        text.add(conversion.chars, value->integer & ~uint64_t{0} >> (isSigned ? 0 : 64 - 8 * value->bytes));
    } else if (*letter == 'c') {
        text.add(conversion.chars, static_cast<int>(value->integer));
    } else {
        text.add(*letter == 's' && value->isPointer ? conversion.chars : "%p", reinterpret_cast<char*>(value->integer));
    }
    ++value;
    return letter + 1;
}

template <class... Values>
void print(const char* format, Values... values) {
    const Printed all[] = {Printed(values)..., 0};
    checkFormat(format, all, sizeof...(Values));
    for (const Printed* next = all; *format != 0;) {
        Text text;
        format = formatNext(text, format, next, all + sizeof...(Values));
        __builtin_printf("%s", text.chars);
    }
}

// As the C library's printf takes it.
template <class T>
Wide<T> promoted(T value) {
    return value;
}

template <class... Values>
void check(bool holds, const char* condition, Site site = Site::here(), const char* format = "", Values... values) {
    if (!holds) {
        const Printed all[] = {Printed(values)..., 0};
        Text text;
        text.add("%s%s", condition, *format ? ": " : "");
        for (const Printed* next = all; *format != 0;) {
            format = formatNext(text, format, next, all + sizeof...(Values));
        }
#ifdef ASCBUILD_PROGRAM
        if (!isOnCore()) {
            ascbuild_host_assert_fail(text.chars, site.file, site.line, nullptr);
        }
#endif
        fault("assertion", site, "assertion failed: %.*s", text.length - (text.chars[text.length - 1] == '\n'),
              text.chars);
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

// As a template this never ties with the C library's: it wins when there are values, and loses when there are none.
template <class... Values>
int printf(const char* format, Values... values) {
#ifdef ASCBUILD_PROGRAM
    if (!ascbuild::isOnCore()) {
        return __builtin_printf(format, ascbuild::classic::promoted(values)...);
    }
#endif
    ascbuild::classic::print(format, values...);
    return 0;
}

template <class... Values>
void PRINTF(const char* format, Values... values) {
    AscendC::printf(format, values...);
}

[[noreturn]] inline void Trap(ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::fault("trap", site, "%s", "the kernel called Trap");
}

}  // namespace AscendC

// SIMT code calls it with no namespace.
using AscendC::printf;

#if __NPU_ARCH__ == 3510
[[noreturn]] inline void __trap(ascbuild::Site site = ascbuild::Site::here()) { AscendC::Trap(site); }
#endif

#define ascendc_assert(condition, ...) \
    ::ascbuild::classic::check(static_cast<bool>(condition), #condition, ::ascbuild::Site::here(), ##__VA_ARGS__)
#ifndef assert
#define assert ascendc_assert
#endif
#include <ascbuild/kernel/classic/assert.h>
#define ASSERT_MSG ascendc_assert
// Printing is always on.
#define ENABLE_PRINTF()
// Only the toolkit's debug build logs.
#define KERNEL_LOG(...)
// A release build for the device drops these three. We check them, as the toolkit's debug build does.
#ifdef ASCBUILD_EMPTY_ASSERT
#define ASSERT(...)
#else
#define ASSERT(...) ::ascbuild::classic::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__);
#endif
#define ASCENDC_ASSERT(condition, ...) ASSERT(condition)
#define ASCENDC_DEBUG_ASSERT(condition, ...) ASSERT(condition)
