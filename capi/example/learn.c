// Is taught how two machines vibrate, keeps that over a restart, and says when a third is neither.

#include <string.h>

#include "common.h"

enum { CHANNELS = 1, ROWS = 64, FEATURES = CHANNELS * MFLD_FEATURES_PER_CHANNEL };
enum { PARTICLES = 16, CLASSES = 3, EXAMPLES = 24, BATCH = 8, PAGE_BYTES = 1024, PAGES = 8 };

static mfld_window window;
static mfld_learner learner;
static mfld_checkpoints checkpoints;
static uint32_t window_memory[MFLD_WINDOW_BYTES(number, CHANNELS) / 4];
static uint32_t memory[MFLD_WINDOW_LEARNER_BYTES(number, CHANNELS, PARTICLES, CLASSES, EXAMPLES, BATCH) / 4];

// Stands in for the chip's flash and its driver.
static uint8_t storage[PAGES * PAGE_BYTES];

static int flash_read(void *start, uint32_t offset, uint8_t *bytes, size_t count)
{
    memcpy(bytes, (uint8_t *)start + offset, count);
    return 0;
}

static int flash_program(void *start, uint32_t offset, const uint8_t *block)
{
    memcpy((uint8_t *)start + offset, block, MFLD_FLASH_BLOCK_BYTES);
    return 0;
}

static int flash_erase(void *start, uint32_t offset)
{
    memset((uint8_t *)start + offset, 0xff, PAGE_BYTES);
    return 0;
}

// Stands in for a sensor: a noisy square wave. Returns the features of one window.
static const number *listen(int amplitude, int half_period)
{
    const number *features = NULL;
    for (int row = 0; features == NULL; row++) {
        number reading = (number)((row / half_period % 2 ? amplitude : -amplitude) + rand() % 200);
        check(TYPED(mfld_window_push)(&window, &reading, CHANNELS, &features));
    }
    return features;
}

static void start(void)
{
    const mfld_plan plan = {
        .inputs = FEATURES, .channels = CHANNELS, .window_rows = ROWS, .particles = PARTICLES,
        .classes = CLASSES, .examples = EXAMPLES, .batch = BATCH, .steps = 500,
    };
    const mfld_flash flash = {flash_read, flash_program, flash_erase, storage, PAGE_BYTES, PAGES, MFLD_FLASH_BLOCK_BYTES};
    check(TYPED(mfld_window_init)(&window, CHANNELS, ROWS, window_memory, sizeof window_memory));
    check(TYPED(mfld_learner_init)(&learner, &plan, memory, sizeof memory));
    check(mfld_checkpoints_init(&checkpoints, &flash));
    mfld_status status = mfld_checkpoints_load(&checkpoints, &learner);
    if (status != MFLD_STATUS_NO_CHECKPOINT) {
        check(status);
    }
}

static void classify(const char *truth, const number *features)
{
    mfld_answer answer;
    mfld_name name = {"none of these"};
    check(TYPED(mfld_learner_predict)(&learner, features, FEATURES, &answer));
    if (answer.label != MFLD_NONE) {
        check(mfld_learner_get_name(&learner, answer.label, &name));
    }
    printf("%s: %s\n", truth, name.text);
}

int main(void)
{
    start();
    for (int example = 0; example < 10; example++) {
        check(TYPED(mfld_learner_teach)(&learner, "fan", listen(300, 2), FEATURES));
        check(TYPED(mfld_learner_teach)(&learner, "pump", listen(900, 8), FEATURES));
    }
    mfld_status status;
    while ((status = mfld_learner_work(&learner)) != MFLD_STATUS_FINISHED) {
        check(status); // Feed the watchdog here.
    }
    check(mfld_checkpoints_save(&checkpoints, &learner));

    start(); // As after a loss of power.
    classify("fan", listen(300, 2));
    classify("pump", listen(900, 8));
    classify("drill", listen(3000, 16));
    return 0;
}
