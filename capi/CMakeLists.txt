# add_subdirectory() this folder, and link the target `mfld::mfld`. Cargo builds the library.
# Or build and install it, and use find_package(mfld).

cmake_minimum_required(VERSION 3.20)
project(mfld LANGUAGES C)

set(MFLD_RUST_TARGET "" CACHE STRING "The chip's Rust target, or nothing to go by the C flags")
set(MFLD_C_FLAGS "" CACHE STRING "A list of the chip's C flags that are not in CMAKE_C_FLAGS")
set(MFLD_FEATURES "" CACHE STRING "The back ends, with commas between them")
set(MFLD_PROFILE device CACHE STRING "The Cargo profile")
set(MFLD_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH)

if(CMAKE_CROSSCOMPILING AND NOT MFLD_RUST_TARGET)
    include(cmake/chip.cmake)
    separate_arguments(c_flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
    mfld_find_chip("${c_flags};${MFLD_C_FLAGS}" MFLD_RUST_TARGET found_features)
    if(NOT MFLD_RUST_TARGET)
        message(FATAL_ERROR "The C flags name no chip that mfld knows. Put them in MFLD_C_FLAGS, or set "
            "MFLD_RUST_TARGET to the chip's Rust target, such as thumbv7em-none-eabihf")
    endif()
    if(NOT MFLD_FEATURES)
        set(MFLD_FEATURES ${found_features})
    endif()
    message(STATUS "mfld: ${MFLD_RUST_TARGET} with ${MFLD_FEATURES}")
endif()

# Under softfp the target has no `hf`, and Rust uses the FPU only if the processor is named.
set(environment "")
if(MFLD_FEATURES MATCHES "cortex-m-fpu|cortex-m7")
    if(MFLD_RUST_TARGET STREQUAL thumbv7em-none-eabi)
        set(environment CARGO_ENCODED_RUSTFLAGS=-Ctarget-cpu=cortex-m4)
    elseif(MFLD_RUST_TARGET STREQUAL thumbv8m.main-none-eabi)
        set(environment CARGO_ENCODED_RUSTFLAGS=-Ctarget-cpu=cortex-m33)
    endif()
endif()

string(REGEX REPLACE "^dev$" debug profile_folder "${MFLD_PROFILE}")
cmake_path(APPEND MFLD_CARGO_DIR ${MFLD_RUST_TARGET} ${profile_folder} libmfld_capi.a OUTPUT_VARIABLE library)

# It runs on every build, since Cargo knows best whether there is anything to do.
add_custom_target(mfld_cargo ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${environment}
            "${CARGO}" build --package mfld-capi --profile ${MFLD_PROFILE} --target-dir "${MFLD_CARGO_DIR}"
            "--features=${MFLD_FEATURES}" $<$<BOOL:${MFLD_RUST_TARGET}>:--target=${MFLD_RUST_TARGET}>
            "$<$<CONFIG:MinSizeRel>:--config=profile.${MFLD_PROFILE}.opt-level='s'>"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${library}"
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)

add_library(mfld STATIC IMPORTED GLOBAL)
add_dependencies(mfld mfld_cargo)
if(CMAKE_CROSSCOMPILING OR CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    set(sealed "${CMAKE_CURRENT_BINARY_DIR}/libmfld_capi.a")
    add_custom_command(OUTPUT "${sealed}" DEPENDS mfld_cargo "${library}" VERBATIM
        COMMAND "${CMAKE_COMMAND}" "-DFROM=${library}" "-DTO=${sealed}" "-DAR=${CMAKE_AR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/cmake/seal.cmake")
    add_custom_target(mfld_sealed ALL DEPENDS "${sealed}")
    add_dependencies(mfld mfld_sealed)
    set(library "${sealed}")
endif()
set_target_properties(mfld PROPERTIES IMPORTED_LOCATION "${library}")
target_include_directories(mfld INTERFACE include)
add_library(mfld::mfld ALIAS mfld)
set(built_for "${MFLD_RUST_TARGET} with ${MFLD_FEATURES}")
set(system_libraries "")
if(NOT CMAKE_CROSSCOMPILING)
    set(built_for "this computer")
    set(system_libraries m pthread ${CMAKE_DL_LIBS})
    target_link_libraries(mfld INTERFACE ${system_libraries})
endif()

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    configure_file(cmake/mfld-config.cmake.in mfld-config.cmake @ONLY)
    install(FILES "${library}" DESTINATION lib)
    install(FILES include/mfld.h DESTINATION include)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/mfld-config.cmake" DESTINATION lib/cmake/mfld)
endif()
