# For one program of a large project whose other parts do not configure: only the folders on the way to it are added.

macro(add_subdirectory)
    get_filename_component(_ascbuild_added "${ARGV0}" ABSOLUTE)
    cmake_path(IS_PREFIX _ascbuild_added "$CACHE{ASCBUILD_ONLY}" _ascbuild_is_on_the_way)
    if(_ascbuild_is_on_the_way)
        _add_subdirectory(${ARGV})
    endif()
endmacro()
