# Our runtime holds all that we have of the toolkit's libraries. An empty archive under each of their names satisfies
# `find_library` and the linker's -l.

set(_ascbuild_libraries "${CMAKE_BINARY_DIR}/CMakeFiles/toolkit")
if(NOT EXISTS "${_ascbuild_libraries}")
    file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../toolkit_libraries.txt" _ascbuild_names)
    foreach(_ascbuild_name IN LISTS _ascbuild_names)
        file(WRITE "${_ascbuild_libraries}/lib${_ascbuild_name}.a" "!<arch>\n")
    endforeach()
endif()
list(APPEND CMAKE_LIBRARY_PATH "${_ascbuild_libraries}")
