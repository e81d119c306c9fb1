// Uses and misuses windows with families, and streams.

#include "expect.h"

enum { ROWS = 32, TURN = 120 };

static const mfld_plan plan = {
    .inputs = MFLD_FEATURES(MFLD_LADDER, 1, ROWS), .families = MFLD_LADDER, .channels = 1, .window_rows = ROWS,
    .particles = 16, .classes = 2, .examples = 8, .batch = 4, .steps = 100,
};
static mfld_learner learner;
static mfld_stream stream;
static mfld_stream_shape shape;
static uint32_t memory[1800], stream_memory[MFLD_STREAM_BYTES(number, MFLD_LADDER, 1, ROWS, ROWS, 2) / 4];

// `bytes` must be the least that `call` takes. Too many for this chip are not tried.
#define EXACT(size, call) \
    for (size_t needed = size, bytes = needed - 1; needed <= sizeof memory && bytes <= needed; bytes++) { \
        expect(__LINE__, call, bytes < needed ? MFLD_STATUS_TOO_LITTLE_MEMORY : MFLD_STATUS_OK); \
    }

static void the_size_macros_are_exact(void)
{
    static mfld_window window;
    const uint32_t sets[] = {0, 1, 2, 4, 8, 16, 32 | 64, 64, 2 | 4, MFLD_GENERAL, 127};
    for (size_t set = 0; set < sizeof sets / sizeof sets[0]; set++) {
        for (size_t channels = 1; channels <= 9; channels++) {
            for (size_t step = 0; step < 16; step++) {
                size_t rows = ((size_t)8 << step / 2) - 1 + step % 2, inputs = MFLD_FEATURES(sets[set], channels, rows);
                const mfld_stream_shape each = {sets[set], channels, rows, step, mfld_gesture_timing(9 + step), NULL};
                const mfld_plan small = {inputs, channels, rows, 1, 2, 3, 1, 0, 0, sets[set], 0, 0};
                EXACT(MFLD_FAMILIES_WINDOW_BYTES(number, sets[set], channels, rows),
                      TYPED(mfld_window_init_families)(&window, sets[set], channels, rows, memory, bytes));
                EXACT(MFLD_STREAM_BYTES(number, sets[set], channels, rows, 9 + step, step),
                      TYPED(mfld_stream_init)(&stream, &each, memory, bytes));
                EXACT(MFLD_FAMILIES_LEARNER_BYTES(number, sets[set], channels, rows, 1, 2, 3, 1),
                      TYPED(mfld_learner_init)(&learner, &small, memory, bytes));
            }
        }
    }
    EXPECT(BAD_SHAPE, TYPED(mfld_window_init_families)(&window, 256, 1, 8, memory, sizeof memory));
    EXPECT(BAD_SHAPE, TYPED(mfld_window_init_families)(&window, MFLD_PAIRS, 1, 8, memory, sizeof memory));
}

static mfld_status init(mfld_stream_shape each)
{
    return TYPED(mfld_stream_init)(&stream, &each, stream_memory, sizeof stream_memory);
}

static void refusals(void)
{
    const number reading = 0;
    const other_number other = 0;
    const float unsound = NAN;
    mfld_event event;
    mfld_plan rows = {.inputs = 2, .particles = 1, .classes = 2, .examples = 2, .batch = 1};
    EXPECT(OK, TYPED(mfld_learner_init)(&learner, &rows, memory, sizeof memory));
    EXPECT(BAD_SHAPE, TYPED(mfld_learner_get_stream_shape)(&learner, &shape));
    EXPECT(OK, TYPED(mfld_learner_init)(&learner, &plan, memory, sizeof memory));
    EXPECT(OK, TYPED(mfld_learner_get_stream_shape)(&learner, &shape));
    REQUIRE(shape.timing.gate == MFLD_GATE_GESTURES && shape.timing.longest == ROWS && shape.thresholds == NULL);
    REQUIRE(mfld_state_timing(ROWS).gate == MFLD_GATE_STATES && mfld_state_timing(ROWS).hop == ROWS / 4);

    mfld_stream_shape each = shape;
    each.timing.block = 3;
    EXPECT(BAD_SETTINGS, init(each));
    each = shape;
    each.thresholds = &unsound;
    EXPECT(BAD_SETTINGS, init(each));
    EXPECT(BAD_SHAPE, TYPED(mfld_stream_init_statistics)(&stream, &shape, stream_memory, sizeof stream_memory));
    each = shape;
    each.families = MFLD_MOMENTS;
    EXPECT(OK, init(each));
    EXPECT(OTHER_MODEL, TYPED(mfld_stream_push)(&stream, &learner, &reading, 1, &event));

    EXPECT(OK, init(shape));
    EXPECT(NULL_POINTER, TYPED(mfld_stream_push)(&stream, NULL, &reading, 1, &event));
    EXPECT(NULL_POINTER, TYPED(mfld_stream_push)(&stream, &learner, &reading, 1, NULL));
    EXPECT(WRONG_LENGTH, TYPED(mfld_stream_push)(&stream, &learner, &reading, 0, &event));
    EXPECT(WRONG_NUMBER_TYPE, OTHER(mfld_stream_push)(&stream, &learner, &other, 1, &event));
}

// A square wave in the rows 40 to 63 of each turn.
static number sense(int row, int half_period)
{
    return (number)(row < 40 || row >= 64 ? 0 : row / half_period % 2 ? 700 : -700);
}

// The windows that were taught, or that the learner refused with `refusal`.
static size_t teach(const char *name, int half_period, mfld_status refusal)
{
    size_t windows = 0;
    for (int row = 0; row < 3 * TURN; row++) {
        number reading = sense(row % TURN, half_period);
        size_t taught = 1;
        mfld_status status = TYPED(mfld_stream_teach)(&stream, &learner, name, &reading, 1, &taught);
        REQUIRE(status == refusal || (status == MFLD_STATUS_OK && taught == 0));
        windows += taught;
    }
    return windows;
}

static void hear_nothing(int rows, int half_period)
{
    for (int row = 0; row < rows; row++) {
        number reading = sense(row, half_period);
        mfld_event event;
        EXPECT(OK, TYPED(mfld_stream_push)(&stream, &learner, &reading, 1, &event));
        REQUIRE(event.label == MFLD_NONE);
    }
}

static void teach_and_listen(void)
{
    const float threshold = 50;
    mfld_event event, current;
    shape.thresholds = &threshold;
    EXPECT(OK, init(shape));
    hear_nothing(TURN, 1);
    REQUIRE(teach("fast", 1, MFLD_STATUS_OK) == 3 && teach("slow", 6, MFLD_STATUS_OK) == 3);
    REQUIRE(teach("third", 3, MFLD_STATUS_TOO_MANY_CLASSES) == 3);
    while (mfld_learner_work(&learner) == MFLD_STATUS_OK) {
    }

    hear_nothing(69, 6);
    EXPECT(OK, mfld_stream_get_current(&stream, &current));
    EXPECT(OK, mfld_stream_finish(&stream, &learner, &event));
    REQUIRE(current.label == 1 && event.label == 1 && event.start == 10 * TURN + 40 && current.start == event.start);
    EXPECT(OK, mfld_stream_finish(&stream, &learner, &event));
    EXPECT(OK, mfld_stream_get_current(&stream, &current));
    REQUIRE(event.label == MFLD_NONE && current.label == MFLD_NONE);

    shape.classes = 1;
    EXPECT(OK, init(shape));
    EXPECT(OTHER_MODEL, mfld_stream_finish(&stream, &learner, &event));
    EXPECT(OK, mfld_stream_release(&stream));
    EXPECT(UNINITIALIZED, mfld_stream_get_current(&stream, &event));
}

int main(void)
{
    (void)append;
    the_size_macros_are_exact();
    refusals();
    teach_and_listen();
    printf("passed");
    return 0;
}
