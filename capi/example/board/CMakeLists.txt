# What a vendor's kit would give: compiler flags, start-up code and a memory map.

set(BOARD mps2-an386 CACHE STRING "mps2-an386 or microbit, as QEMU names them")

if(BOARD STREQUAL mps2-an386)
    set(cpu -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard)
    set(ram_bytes 0x400000)
    set(MFLD_RUST_TARGET thumbv7em-none-eabihf CACHE STRING "" FORCE)
    set(MFLD_FEATURES cortex-m-fpu,cortex-m-dsp CACHE STRING "" FORCE)
elseif(BOARD STREQUAL microbit)
    set(cpu -mcpu=cortex-m0)
    set(ram_bytes 0x4000)
    set(MFLD_RUST_TARGET thumbv6m-none-eabi CACHE STRING "" FORCE)
    set(MFLD_FEATURES armv6m CACHE STRING "" FORCE)
else()
    message(FATAL_ERROR "BOARD is ${BOARD}, but must be mps2-an386 or microbit")
endif()

add_library(board INTERFACE)
target_sources(board INTERFACE startup.c)
target_compile_options(board INTERFACE ${cpu} -Os -Wall -Wextra -ffunction-sections -fdata-sections)
target_link_options(board INTERFACE
    ${cpu} -nostartfiles --specs=nano.specs --specs=rdimon.specs
    LINKER:--gc-sections LINKER:-z,noexecstack LINKER:--defsym=ram_bytes=${ram_bytes}
    "-T${CMAKE_CURRENT_SOURCE_DIR}/link.ld")
