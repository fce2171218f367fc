# What guard.cmake and lenience.cmake share. CMake lets a command be replaced only once.

include_guard(GLOBAL)

# Calls the command that a function replaces, with the arguments as they were, and hands its results on.
macro(_ascbuild_forward command count)
    set(_ascbuild_arguments "")
    foreach(_ascbuild_index RANGE 1 ${count})
        math(EXPR _ascbuild_index "${_ascbuild_index} - 1")
        list(APPEND _ascbuild_arguments ARGV${_ascbuild_index})
    endforeach()
    string(ASCII 36 _ascbuild_dollar)
    list(TRANSFORM _ascbuild_arguments REPLACE ".+" " \"${_ascbuild_dollar}{\\0}\"" OUTPUT_VARIABLE _ascbuild_call)
    cmake_language(EVAL CODE "_${command}(" ${_ascbuild_call} ")")
    foreach(_ascbuild_name IN LISTS _ascbuild_arguments)
        if("${${_ascbuild_name}}" MATCHES "^[-A-Za-z0-9_.]+$" AND DEFINED "${${_ascbuild_name}}")
            set(${${_ascbuild_name}} "${${${_ascbuild_name}}}" PARENT_SCOPE)
        endif()
    endforeach()
endmacro()

function(execute_process)
    cmake_path(IS_PREFIX CMAKE_ROOT "${CMAKE_CURRENT_LIST_FILE}" _ascbuild_is_module)
    string(FIND "${ARGV}" "$CACHE{ASCBUILD_TOOLKIT}/" _ascbuild_toolkit_at)
    if(ASCBUILD_LENIENT AND (_ascbuild_toolkit_at GREATER -1 OR ARGV MATCHES "/cmake/util/ascendc_[a-z_]+[.]py"))
        # Generating an operator's package takes the toolkit, and adds nothing to how its sources are compiled.
        if(ARGV MATCHES ";RESULT_VARIABLE;([^;]+)")
            set(${CMAKE_MATCH_1} 0 PARENT_SCOPE)
        endif()
    elseif(ASCBUILD_GUARDED AND NOT ASCBUILD_WRITES_CONFINED AND NOT _ascbuild_is_module)
        # Nothing can tell what it would write. CMake's own modules only ask tools about themselves.
        message(FATAL_ERROR "Permission denied: the project runs a program, which Linux before 5.13 cannot confine")
    else()
        _ascbuild_forward(execute_process ${ARGC})
    endif()
endfunction()
