#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mfld.h"

#ifdef USE_f32
typedef float number;
typedef int16_t other_number;
#define TYPED(call) call##_f32
#define OTHER(call) call##_i16
#else
typedef int16_t number;
typedef float other_number;
#define TYPED(call) call##_i16
#define OTHER(call) call##_f32
#endif

#define REQUIRE(condition) expect(__LINE__, (condition) ? MFLD_STATUS_OK : -1, MFLD_STATUS_OK)
#define EXPECT(status, call) expect(__LINE__, call, MFLD_STATUS_##status)
// A pointer of any type, one byte off.
#define ASKEW(pointer) ((void *)((uintptr_t)(pointer) + 1))

static void expect(int line, mfld_status found, mfld_status expected)
{
    if (found != expected || strcmp(mfld_status_text(found), mfld_status_text(-1)) == 0) {
        printf("line %d: %d (%s) is not %d\n", line, (int)found, mfld_status_text(found), (int)expected);
        fflush(stdout);
        _Exit(1);
    }
}

typedef struct {
    size_t length;
    uint8_t bytes[1400];
} buffer;

static int append(void *context, const uint8_t *bytes, size_t count)
{
    buffer *to = context;
    if (count > sizeof to->bytes - to->length) {
        return -1;
    }
    memcpy(to->bytes + to->length, bytes, count);
    to->length += count;
    return 0;
}
