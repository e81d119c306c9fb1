// Log band powers from CMSIS-DSP's parts, and with STRETCHES a spectrogram too. The build defines FRAME and BANDS.

#include <math.h>

#include "arm_math.h"
#include "job.h"

enum { BINS = FRAME / 2, FRAMES = (ROWS - FRAME) / BINS + 1, CELLS = STRETCHES > 0 ? 16 : 0 };

#if IS_FLOAT
typedef float power;
static arm_rfft_fast_instance_f32 transform;
#else
typedef int64_t power;
static arm_rfft_instance_q15 transform;
#endif

static number hann[FRAME], frame[FRAME], bins[2 * FRAME];
static uint8_t edges[BANDS + 1], cell_edges[CELLS + 1];
volatile float features[CHANNELS][BANDS + STRETCHES * CELLS];

// One bin wide until they can widen geometrically.
static void lay_out(uint8_t *own, int bands)
{
    own[0] = 1;
    for (int band = 0; band < bands; band++)
        own[band + 1] = (uint8_t)fmaxf(own[band] + 1, roundf(own[band] * powf((float)BINS / own[band], 1.0f / (bands - band))));
}

static int prepare(void)
{
    for (int row = 0; row < FRAME; row++)
        hann[row] = (number)((0.5f - 0.5f * cosf(2 * PI * row / FRAME)) * (IS_FLOAT ? 1 : 32767));
    lay_out(edges, BANDS);
    lay_out(cell_edges, CELLS);
#if IS_FLOAT
    return arm_rfft_fast_init_f32(&transform, FRAME);
#else
    return arm_rfft_init_q15(&transform, FRAME, 0, 1);
#endif
}

static inline void add_powers(const uint8_t *own, int bands, power *sums)
{
    for (int band = 0; band < bands; band++) {
        power sum = sums[band];
        for (int bin = own[band]; bin < own[band + 1]; bin++)
#if IS_FLOAT
            sum += frame[bin];
#else
            sum = __SMLALD(read_q15x2(bins + 2 * bin), read_q15x2(bins + 2 * bin), sum);
#endif
        sums[band] = sum;
    }
}

static int job(void)
{
    for (int channel = 0; channel < CHANNELS; channel++) {
        power sums[BANDS + STRETCHES * CELLS] = {0};
        for (int index = 0; index < FRAMES; index++) {
            number mean;
            for (int row = 0; row < FRAME; row++)
                frame[row] = readings[index * BINS + row][channel];
#if IS_FLOAT
            arm_mean_f32(frame, FRAME, &mean);
            arm_offset_f32(frame, -mean, frame, FRAME);
            arm_mult_f32(frame, hann, frame, FRAME);
            arm_rfft_fast_f32(&transform, frame, bins, 0);
            arm_cmplx_mag_squared_f32(bins, frame, BINS);
#else
            arm_mean_q15(frame, FRAME, &mean);
            arm_offset_q15(frame, -mean, frame, FRAME);
            arm_mult_q15(frame, hann, frame, FRAME);
            arm_rfft_q15(&transform, frame, bins);
#endif
            add_powers(edges, BANDS, sums);
            add_powers(cell_edges, CELLS, sums + BANDS + index * STRETCHES / FRAMES * CELLS);
        }
        for (int cell = 0; cell < BANDS + STRETCHES * CELLS; cell++)
            features[channel][cell] = log2f((float)sums[cell] + 1);
    }
    return 0;
}
