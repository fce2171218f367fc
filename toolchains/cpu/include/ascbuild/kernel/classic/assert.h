// A program's `assert`, which may have a message. Like <cassert> this has no guard, so that it takes the name back when
// the toolkit's headers are included after that one.

#ifdef ASCBUILD_PROGRAM
#undef assert
#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(condition, ...)    \
    (static_cast<bool>(condition) \
         ? static_cast<void>(0)   \
         : ::ascbuild::classic::check(false, #condition, ::ascbuild::Site::here(), ##__VA_ARGS__))
#endif
#endif
