# cmake -DFROM=libmfld_capi.a -DTO=libmfld.a [-DAR=arm-none-eabi-ar] -P seal.cmake
#
# Cargo's archive also exports Rust's own sinf, memcpy and their like, which would take the place of the C
# library's. This links it into one object in which only the names of mfld.h are global. The tools come with Rust.

if(NOT AR)
    set(AR ar)
endif()
find_program(RUSTC rustc HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
execute_process(COMMAND "${RUSTC}" --print target-libdir OUTPUT_VARIABLE tools OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

file(READ "${CMAKE_CURRENT_LIST_DIR}/../include/mfld.h" header)
string(REGEX MATCHALL "mfld_[a-z0-9_]+\\(" names "${header}")
list(TRANSFORM names REPLACE "(.*)\\(" "--undefined=\\1")
set(object "${TO}.o")
execute_process(COMMAND "${tools}/../bin/rust-lld" -flavor gnu -r --gc-sections ${names} "${FROM}" -o "${object}" COMMAND_ERROR_IS_FATAL ANY)
# It finds LLVM only where rustc points it.
set(ENV{LD_LIBRARY_PATH} "${tools}/../../..")
set(ENV{DYLD_FALLBACK_LIBRARY_PATH} "${tools}/../../..")
# Older RISC-V linkers refuse the way that Rust spells the architecture.
execute_process(COMMAND "${tools}/../bin/rust-objcopy" --wildcard --keep-global-symbol=mfld_* --remove-section=.riscv.attributes
    --remove-section=.llvm* --remove-section=.group "${object}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${TO}")
execute_process(COMMAND "${AR}" rcs "${TO}" "${object}" COMMAND_ERROR_IS_FATAL ANY)
