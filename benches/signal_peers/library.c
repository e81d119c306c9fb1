// The same features through mfld's C library, from one block. The build defines FAMILIES.

#include "job.h"
#include "mfld.h"

static mfld_window window;
static uint32_t memory[MFLD_FAMILIES_WINDOW_BYTES(number, FAMILIES, CHANNELS, ROWS) / 4];

static int prepare(void)
{
    return TYPED(mfld_window_init_families)(&window, FAMILIES, CHANNELS, ROWS, memory, sizeof memory);
}

static int job(void)
{
    const number *next = *readings, *features;
    size_t count = ROWS * CHANNELS;
    return TYPED(mfld_window_push_rows)(&window, &next, &count, &features) != MFLD_STATUS_OK || features == NULL;
}
