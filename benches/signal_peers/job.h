// One job on noise, between the launcher's marks. The build defines IS_FLOAT, CHANNELS and ROWS.

#include <stdint.h>

#if IS_FLOAT
typedef float number;
#define TYPED(call) call##_f32
#else
typedef int16_t number;
#define TYPED(call) call##_i16
#endif

static number readings[ROWS][CHANNELS];

__attribute__((noipa)) void begin_stretch(void) {}
__attribute__((noipa)) void end_stretch(void) { __asm__ volatile("nop"); }

// Each returns 0 for success.
static int prepare(void);
static int job(void);

int main(void)
{
    uint32_t state = 1;
    for (int row = 0; row < ROWS; row++)
        for (int channel = 0; channel < CHANNELS; channel++, state = state * 747796405 + 1)
            readings[row][channel] = (number)((int32_t)state >> 20);
    int status = prepare();
    begin_stretch();
    status |= job();
    end_stretch();
    return status;
}
