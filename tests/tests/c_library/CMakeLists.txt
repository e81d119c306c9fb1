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

foreach(program trainer learner stream tasks)
    foreach(type f32 i16)
        add_executable(${program}_${type} ${program}.c)
        target_compile_definitions(${program}_${type} PRIVATE USE_${type})
        target_compile_options(${program}_${type} PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
        target_link_libraries(${program}_${type} $<TARGET_NAME_IF_EXISTS:board> mfld)
    endforeach()
endforeach()
