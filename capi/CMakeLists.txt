# add_subdirectory() this folder, and link the target `mfld`. Cargo builds the library.

cmake_minimum_required(VERSION 3.20)
project(mfld LANGUAGES C)

set(MFLD_RUST_TARGET "" CACHE STRING "The chip's Rust target, or nothing for this computer")
set(MFLD_FEATURES "" CACHE STRING "The back ends, with commas between them")
set(MFLD_PROFILE device CACHE STRING "The Cargo profile")
set(MFLD_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH)

if(CMAKE_CROSSCOMPILING AND NOT MFLD_RUST_TARGET)
    message(FATAL_ERROR "Set MFLD_RUST_TARGET to the chip's Rust target, such as thumbv7em-none-eabihf")
endif()

string(REGEX REPLACE "^dev$" debug profile_folder "${MFLD_PROFILE}")
cmake_path(APPEND MFLD_CARGO_DIR ${MFLD_RUST_TARGET} ${profile_folder} libmfld_capi.a OUTPUT_VARIABLE library)

# It runs on every build, since Cargo knows best whether there is anything to do.
add_custom_target(mfld_cargo
    COMMAND "${CARGO}" build --package mfld-capi --profile ${MFLD_PROFILE} --target-dir "${MFLD_CARGO_DIR}"
            "--features=${MFLD_FEATURES}" $<$<BOOL:${MFLD_RUST_TARGET}>:--target=${MFLD_RUST_TARGET}>
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${library}"
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)

add_library(mfld STATIC IMPORTED GLOBAL)
add_dependencies(mfld mfld_cargo)
set_target_properties(mfld PROPERTIES IMPORTED_LOCATION "${library}")
target_include_directories(mfld INTERFACE include)
if(NOT CMAKE_CROSSCOMPILING)
    target_link_libraries(mfld INTERFACE m pthread ${CMAKE_DL_LIBS})
endif()
