# The tests of the interface, for a BOARD or else for this computer.

cmake_minimum_required(VERSION 3.20)

set(capi "${CMAKE_CURRENT_SOURCE_DIR}/../../../capi")
if(BOARD)
    set(CMAKE_TOOLCHAIN_FILE "${capi}/example/board/toolchain.cmake")
endif()
project(mfld_tests LANGUAGES C)

if(BOARD)
    add_subdirectory("${capi}/example/board" board)
endif()
add_subdirectory("${capi}" mfld)

function(program name source)
    add_executable(${name} ${source}.c)
    target_compile_definitions(${name} PRIVATE ${ARGN})
    target_compile_options(${name} PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
    target_link_libraries(${name} $<TARGET_NAME_IF_EXISTS:board> mfld)
endfunction()

foreach(type f32 i16)
    foreach(source trainer learner stream)
        program(${source}_${type} ${source} USE_${type})
    endforeach()
    foreach(task classes values normal)
        string(TOUPPER ${task} constant)
        program(${task}_${type} tasks USE_${type} TASK=${constant})
    endforeach()
endforeach()
if(NOT BOARD)
    program(models models USE_f32)
endif()
