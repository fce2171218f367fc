# The toolchain file of an evaluation. Nothing is built with these compilers, and probing them would take a second, so
# they are declared to be the oldest g++ that the CPU toolchain accepts.

foreach(_language C CXX)
    set(CMAKE_${_language}_COMPILER "$ENV{ASCBUILD_${_language}_COMPILER}")
    set(CMAKE_${_language}_COMPILER_ID GNU)
    set(CMAKE_${_language}_COMPILER_VERSION 11.1.0)
    set(CMAKE_${_language}_COMPILER_ID_RUN TRUE)
    set(CMAKE_${_language}_COMPILER_FORCED TRUE)
    set(CMAKE_${_language}_STANDARD_COMPUTED_DEFAULT 17)
    set(CMAKE_${_language}_EXTENSIONS_COMPUTED_DEFAULT ON)
    set(CMAKE_${_language}_SIZEOF_DATA_PTR 8)
    get_property(CMAKE_${_language}_COMPILE_FEATURES GLOBAL PROPERTY CMAKE_${_language}_KNOWN_FEATURES)
endforeach()
foreach(_standard 98 11 14 17 20 23)
    set(CMAKE_CXX${_standard}_COMPILE_FEATURES cxx_std_${_standard})
endforeach()
set(CMAKE_LIBRARY_ARCHITECTURE "${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu")
set(CMAKE_HAVE_LIBC_PTHREAD 1)

include("${CMAKE_CURRENT_LIST_DIR}/../modules/toolkit_libraries.cmake")

# A project that names the toolkit's folder outright would find no toolkit there, or one that is not ours.
macro(_ascbuild_keep_toolkit name access value)
    if("${access}" STREQUAL "MODIFIED_ACCESS")
        set(${name} "$CACHE{ASCBUILD_TOOLKIT}")
    endif()
endmacro()
get_property(_is_watched GLOBAL PROPERTY ASCBUILD_TOOLKIT_WATCHED)
if(NOT _is_watched)
    set_property(GLOBAL PROPERTY ASCBUILD_TOOLKIT_WATCHED TRUE)
    variable_watch(ASCEND_CANN_PACKAGE_PATH _ascbuild_keep_toolkit)
endif()
set(ASCEND_CANN_PACKAGE_PATH "$CACHE{ASCBUILD_TOOLKIT}")
