# The toolkit's `ascendc_*` functions. Each source of such a library is Ascend C, whatever its suffix.

include_guard(GLOBAL)

function(ascendc_library name kind)
    string(TOUPPER "${kind}" kind)
    if(NOT kind MATCHES "^(STATIC|SHARED|OBJECT)$")
        message(FATAL_ERROR "ascendc_library(${name}) needs STATIC, SHARED or OBJECT before its sources")
    endif()
    add_library(${name} ${kind} ${ARGN})
    set(sources ${ARGN})
    list(FILTER sources EXCLUDE REGEX "\\.(h|hpp)$")
    set_source_files_properties(${sources} PROPERTIES LANGUAGE ASC)
    set_target_properties(${name} PROPERTIES
        ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")

    # Where the toolkit writes an aclrtlaunch_NAME.h for each kernel.
    set(stubs "${CMAKE_BINARY_DIR}/include/${name}")
    file(MAKE_DIRECTORY "${stubs}")
    target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:ASC>:--launch-headers=${stubs}>")
    target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${stubs}>")
    if(CMAKE_GENERATOR MATCHES Ninja)
        # It would compile the library's users before those headers are there, but it waits for a custom target.
        add_custom_target(${name}_compiled)
        add_dependencies(${name}_compiled ${name})
        add_library(${name}_launch_headers INTERFACE)
        add_dependencies(${name}_launch_headers ${name}_compiled)
        set_property(TARGET ${name} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<BUILD_INTERFACE:${name}_launch_headers>)
    endif()

    if(NOT kind STREQUAL "OBJECT")
        include(GNUInstallDirs)
        install(TARGETS ${name} DESTINATION "${CMAKE_INSTALL_LIBDIR}")
    endif()
endfunction()

function(ascendc_fatbin_library name)
    ascendc_library(${name} OBJECT ${ARGN})
endfunction()

function(ascendc_include_directories name scope)
    target_include_directories(${name} ${scope} ${ARGN})
endfunction()

function(ascendc_compile_definitions name scope)
    # Projects write `$<$<BOOL:...>:-DNAME>`, where CMake would not drop the -D.
    list(TRANSFORM ARGN REPLACE ":-D" ":")
    target_compile_definitions(${name} ${scope} ${ARGN})
endfunction()

# Host and device code are compiled together, so both get the options that are meant for either.
function(ascendc_compile_options name scope)
    list(REMOVE_ITEM ARGN -forward-options-to-host-compiler)
    target_compile_options(${name} ${scope} ${ARGN})
endfunction()

# Projects link these for the toolkit's usual flags and include folders, which every source has here.
foreach(_name host_intf_pub intf_pub)
    if(NOT TARGET ${_name})
        add_library(${_name} INTERFACE IMPORTED GLOBAL)
    endif()
endforeach()
