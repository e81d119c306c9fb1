// The work loop, saving and loading, power cuts, undo and streams: the same tests for every task.

#include "expect.h"
#include "flash.h"

enum { INPUTS = 2, ROWS = 16, CENTERS = 4 };

static const mfld_plan of_rows = {.inputs = INPUTS, .particles = 16, .examples = 16, .batch = 4, .steps = 200};
static const mfld_plan of_windows = {
    .inputs = MFLD_FEATURES_PER_CHANNEL, .channels = 1, .window_rows = ROWS, .particles = 8, .examples = 8, .batch = 4, .steps = 200,
};
static mfld_learner learner;
static mfld_checkpoints checkpoints;
static mfld_stream stream;
static uint32_t memory[1150], stream_memory[MFLD_STREAM_BYTES(number, 0, 1, ROWS, ROWS, 2) / 4];
static buffer model, other;

// There are two lessons: two classes, two values, or two states of normal running.
static const char *const names[] = {"low", "high"};
static const float values[] = {10, 20};

// All three would not fit the flash of a micro:bit together.
static const enum { CLASSES, VALUES, NORMAL } task = TASK;

static mfld_status init(mfld_plan plan, size_t bytes)
{
    plan.classes = task == CLASSES ? 2 : 1;
    plan.centers = task == NORMAL ? CENTERS : 0;
    return task == CLASSES  ? TYPED(mfld_learner_init)(&learner, &plan, memory, bytes)
           : task == VALUES ? TYPED(mfld_gauge_init)(&learner, &plan, memory, bytes)
                            : TYPED(mfld_detector_init)(&learner, &plan, memory, bytes);
}

static int noise(void)
{
    static uint32_t state;
    state = state * 1664525 + 1013904223;
    return (int)(state >> 27);
}

static void teach(int lesson, int count)
{
    while (count-- > 0) {
        const number row[] = {(number)(100 + 800 * lesson + noise()), (number)(900 - 800 * lesson + noise())};
        EXPECT(OK, task == VALUES ? TYPED(mfld_gauge_teach)(&learner, row, INPUTS, &values[lesson], 1)
                                  : TYPED(mfld_learner_teach)(&learner, task == NORMAL ? NULL : names[lesson], row, INPUTS));
    }
}

// The loop of the guide. It must end within the calls that were promised.
static void work(void)
{
    mfld_learner_info info;
    mfld_status status;
    uint32_t left = 0;
    EXPECT(OK, mfld_learner_get_info(&learner, &info));
    while ((status = task == VALUES ? mfld_gauge_work(&learner, &left) : mfld_learner_work(&learner)) == MFLD_STATUS_OK) {
        REQUIRE(info.work_left-- > left);
    }
    EXPECT(FINISHED, status);
}

static int label_of(int first, int second)
{
    mfld_answer answer;
    EXPECT(OK, TYPED(mfld_learner_predict)(&learner, (number[]){(number)first, (number)second}, INPUTS, &answer));
    return answer.label;
}

static void save(buffer *to)
{
    to->length = 0;
    EXPECT(OK, mfld_learner_save(&learner, append, to));
}

static int has(const buffer *wanted)
{
    save(&other);
    return other.length == wanted->length && memcmp(other.bytes, wanted->bytes, other.length) == 0;
}

static void learn(void)
{
    const size_t bytes[] = {
        MFLD_LEARNER_BYTES(number, INPUTS, 16, 2, 16, 4), MFLD_GAUGE_BYTES(number, INPUTS, 16, 1, 16, 4), MFLD_DETECTOR_BYTES(number, INPUTS, CENTERS),
    };
    const number row[INPUTS] = {916, 116};
    mfld_answer answer;
    mfld_estimate estimate;
    EXPECT(TOO_LITTLE_MEMORY, init(of_rows, bytes[task] - 1));
    EXPECT(OK, init(of_rows, bytes[task]));
    EXPECT(FINISHED, mfld_learner_work(&learner));
    EXPECT(UNTRAINED, TYPED(mfld_learner_predict)(&learner, row, INPUTS, &answer));
    for (int turn = 0; turn < 60; turn++) {
        teach(turn % 2, 1);
    }
    work();
    save(&model);
    EXPECT(OK, init(of_rows, sizeof memory));
    EXPECT(OK, mfld_learner_load(&learner, model.bytes, model.length));
    REQUIRE(has(&model));
    REQUIRE(label_of(116, 916) == 0 && label_of(916, 116) == (task == CLASSES) && label_of(4000, 4000) == MFLD_NONE);

    // A call of another task is refused, as one for another kind of handle is.
    if (task == VALUES) {
        EXPECT(OK, TYPED(mfld_gauge_estimate)(&learner, row, INPUTS, &estimate, 1));
        REQUIRE(estimate.value > 19 && estimate.value < 21);
        EXPECT(UNINITIALIZED, TYPED(mfld_learner_teach)(&learner, "low", row, INPUTS));
    } else {
        EXPECT(UNINITIALIZED, TYPED(mfld_gauge_estimate)(&learner, row, INPUTS, &estimate, 1));
        EXPECT(UNINITIALIZED, TYPED(mfld_gauge_teach)(&learner, row, INPUTS, values, 1));
    }
    REQUIRE(has(&model));
}

static void restart(void)
{
    operations = -1;
    EXPECT(OK, init(of_rows, sizeof memory));
    EXPECT(OK, mfld_checkpoints_init(&checkpoints, &flash));
    EXPECT(OK, mfld_checkpoints_load(&checkpoints, &learner));
}

static void keep_checkpoints(void)
{
    EXPECT(OK, mfld_checkpoints_init(&checkpoints, &flash));
    EXPECT(NO_CHECKPOINT, mfld_checkpoints_load(&checkpoints, &learner));
    EXPECT(OK, mfld_checkpoints_save(&checkpoints, &learner));

    // Power fails in each erase and write of a save in turn, until one gets through.
    int cuts = 0;
    for (mfld_status saved = MFLD_STATUS_STORAGE_FAILED; saved != MFLD_STATUS_OK;) {
        EXPECT(STORAGE_FAILED, saved);
        restart();
        REQUIRE(has(&model));
        teach(0, 1);
        operations = ++cuts;
        saved = mfld_checkpoints_save(&checkpoints, &learner);
    }
    REQUIRE(cuts > 10);
    restart();
    REQUIRE(!has(&model));
    EXPECT(OK, mfld_checkpoints_revert(&checkpoints, &learner));
    restart();
    REQUIRE(has(&model));
    EXPECT(OK, mfld_checkpoints_erase(&checkpoints));
}

// A noisy hum, which is louder in each lesson.
static number hum(int lesson, int row)
{
    return (number)((row % 2 * 2 - 1) * (200 << 2 * lesson) + noise());
}

static void follow_a_stream(void)
{
    mfld_stream_shape shape;
    mfld_event event;
    mfld_estimate estimate = {0};
    size_t count, windows = 0, events = 0;
    EXPECT(OK, init(of_windows, sizeof memory));
    EXPECT(OK, TYPED(mfld_learner_get_stream_shape)(&learner, &shape));
    shape.timing = mfld_state_timing(ROWS);
    for (int turn = 0; turn < 24; turn++) {
        EXPECT(OK, TYPED(mfld_stream_init)(&stream, &shape, stream_memory, sizeof stream_memory));
        for (int row = 0, lesson = turn % 2; row < 2 * ROWS; row++, windows += count) {
            const number reading = hum(lesson, row);
            EXPECT(OK, task == VALUES ? TYPED(mfld_stream_teach_values)(&stream, &learner, &values[lesson], 1, &reading, 1, &count)
                                      : TYPED(mfld_stream_teach)(&stream, &learner, names[lesson], &reading, 1, &count));
        }
    }
    REQUIRE(windows >= 48);
    work();

    EXPECT(OK, TYPED(mfld_stream_init)(&stream, &shape, stream_memory, sizeof stream_memory));
    for (int row = 0; row < 24 * ROWS; row++) {
        const number reading = hum(row < 12 * ROWS ? 1 : 3, row);
        EXPECT(OK, TYPED(mfld_stream_push)(&stream, &learner, &reading, 1, &event));
        if (event.label != MFLD_NONE) {
            REQUIRE(event.label == (task == CLASSES) && event.end <= 14 * ROWS);
            events++;
        }
    }
    REQUIRE(events == 1);

    for (int row = 0; task == VALUES && row < 3 * ROWS; row++) {
        const number reading = hum(1, row);
        EXPECT(OK, TYPED(mfld_stream_estimate)(&stream, &learner, &reading, 1, &estimate, 1, &count));
    }
    REQUIRE(task != VALUES || (estimate.value > 18 && estimate.value < 22));
}

int main(void)
{
    learn();
    keep_checkpoints();
    follow_a_stream();
    printf("passed");
    return 0;
}
