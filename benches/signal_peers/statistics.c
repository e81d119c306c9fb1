// The 13 statistics of each channel, as plain loops over a window that lies whole in RAM.

#include <math.h>

#include "job.h"

#if IS_FLOAT
typedef float sum, long_sum;
#define SIZE fabsf
#else
typedef int32_t sum;
typedef int64_t long_sum;
#define SIZE __builtin_abs
#endif

volatile number features[CHANNELS][13];

static int prepare(void) { return 0; }

static int job(void)
{
    enum { QUARTER = ROWS / 4 };
    for (int channel = 0; channel < CHANNELS; channel++) {
        sum origin = readings[0][channel], previous = origin, least = origin, most = origin, offsets = 0, steps = 0;
        long_sum squares = 0;
        for (int quarter = 0; quarter < 4; quarter++) {
            sum own_offsets = 0, own_steps = 0;
            for (int row = quarter * QUARTER; row < (quarter + 1) * QUARTER; row++) {
                sum reading = readings[row][channel], offset = reading - origin;
                least = reading < least ? reading : least;
                most = reading > most ? reading : most;
                own_offsets += offset;
                own_steps += SIZE(reading - previous);
                squares += (long_sum)offset * offset;
                previous = reading;
            }
            features[channel][5 + 2 * quarter] = origin + own_offsets / QUARTER;
            features[channel][6 + 2 * quarter] = own_steps / (QUARTER - (quarter == 0));
            offsets += own_offsets;
            steps += own_steps;
        }
        float mean = (float)offsets / ROWS;
        features[channel][0] = origin + mean;
        features[channel][1] = sqrtf((float)squares / ROWS - mean * mean);
        features[channel][2] = least;
        features[channel][3] = most;
        features[channel][4] = steps / (ROWS - 1);
    }
    return 0;
}
