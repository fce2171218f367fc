# For a tree of operators, whose targets are only asked for their settings. msopgen's projects run the toolkit's tools
# as they configure, and list the sources that those would generate.

include("${CMAKE_CURRENT_LIST_DIR}/replacing.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../modules/all_targets.cmake")
set(ASCBUILD_LENIENT ON CACHE INTERNAL "")

function(_ascbuild_drop_missing_sources)
    _ascbuild_compiled_targets(targets "${CMAKE_CURRENT_SOURCE_DIR}")
    foreach(target IN LISTS targets)
        get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
        get_property(sources TARGET ${target} PROPERTY SOURCES)
        # CMake refuses a target with no sources, or with no language.
        set(kept "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
        foreach(source IN LISTS sources)
            get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${folder}")
            if(EXISTS "${path}" OR sources MATCHES "\\$<")
                list(APPEND kept "${source}")
            endif()
        endforeach()
        set_target_properties(${target} PROPERTIES SOURCES "${kept}")
        if(CMAKE_CXX_COMPILER_LOADED)
            set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
        endif()
    endforeach()
endfunction()
cmake_language(DEFER CALL _ascbuild_drop_missing_sources)
