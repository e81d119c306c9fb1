/* What a kit would give the programs here: flash that outlasts a reset, and a few ways to print. The test defines
 * NAMED(), and writes the recordings. */

#include <stdio.h>
#include <string.h>

#include "recordings.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define COUNT(rows) (sizeof rows / sizeof *rows)

#ifdef __ARM_ARCH_6M__
/* The nRF51's own, through its controller. */
enum { START = 0x30000, PAGE = 1024, PAGES = 64, BLOCK = 32, CONFIG = 0x4001e504, ERASE_PAGE = 0x4001e508 };
#else
/* RAM that the program does not use, in a Pico's pages and blocks. */
enum { START = 0x20200000, PAGE = 4096, PAGES = 64, BLOCK = 256 };
#endif

static int read_flash(void *context, uint32_t offset, uint8_t *bytes, size_t count)
{
    memcpy(bytes, (char *)context + offset, count);
    return 0;
}

static int program_flash(void *context, uint32_t offset, const uint8_t *block)
{
#ifdef __ARM_ARCH_6M__
    REGISTER(CONFIG) = 1;
#endif
    for (int word = 0; word < BLOCK / 4; word++) {
        REGISTER((char *)context + offset + 4 * word) &= ((const uint32_t *)block)[word];
    }
    return offset % BLOCK != 0;
}

static int erase_flash(void *context, uint32_t offset)
{
#ifdef __ARM_ARCH_6M__
    REGISTER(CONFIG) = 2;
    REGISTER(ERASE_PAGE) = (uint32_t)context + offset;
#else
    memset((char *)context + offset, 0xff, PAGE);
#endif
    return offset % PAGE != 0;
}

static const NAMED(flash) flash = {read_flash, program_flash, erase_flash, (void *)START, PAGE, PAGES, BLOCK};

#ifdef WITHOUT_STDIO
#define printf(...) (void)0
#define finish() 0
#define paint_stack() (void)0
#else
enum { PAINTED = 900, PAINT = 0x5a5a5a5a };
static volatile uint32_t *stack;

__attribute__((always_inline)) static inline void paint_stack(void)
{
    __asm__("mov %0, sp" : "=r"(stack));
    for (int word = 1; word <= PAINTED; word++) stack[-word] = PAINT;
}

static int print_bytes(void *context, const uint8_t *bytes, size_t count)
{
    while (count-- > 0) printf("%02x", *bytes++);
    return context != NULL;
}

static void print_stack(void)
{
    int words = PAINTED;
    while (stack[-words] == PAINT) words--;
    printf("stack %d\n", 4 * words);
}

/* Prints the model, and gives any failure. */
static int finish(void)
{
    print_stack();
    return NAMED(write_model)(print_bytes, NULL) + NAMED(work_status)();
}
#endif

static int has_been_reset(void)
{
    return REGISTER(START + PAGE * PAGES - 4) == 1234;
}

static void reset_chip(void)
{
    uint32_t block[BLOCK / 4] = {[BLOCK / 4 - 1] = 1234};
#ifndef WITHOUT_STDIO
    print_stack();
#endif
    erase_flash((void *)START, PAGE * (PAGES - 1));
    program_flash((void *)START, PAGE * PAGES - BLOCK, (const uint8_t *)block);
    REGISTER(0xe000ed0c) = 0x05fa0004;
    for (;;) {}
}
