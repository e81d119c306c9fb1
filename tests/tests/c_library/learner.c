// Uses and misuses the window, the learner and its checkpoints.

#include "expect.h"
#include "flash.h"

enum { INPUTS = 2 };

static const mfld_plan plan = {.inputs = INPUTS, .particles = 16, .classes = 3, .examples = 8, .batch = 4, .steps = 200};
static mfld_learner learner;
static mfld_checkpoints checkpoints;
static uint32_t memory[1400];
static buffer model;

static mfld_status init(mfld_plan with, size_t bytes)
{
    return TYPED(mfld_learner_init)(&learner, &with, memory, bytes);
}

static mfld_status teach(const char *name, int first, int second)
{
    return TYPED(mfld_learner_teach)(&learner, name, (number[]){(number)first, (number)second}, INPUTS);
}

static int label_of(int first, int second)
{
    mfld_answer answer;
    EXPECT(OK, TYPED(mfld_learner_predict)(&learner, (number[]){(number)first, (number)second}, INPUTS, &answer));
    return answer.label;
}

static mfld_learner_info info(void)
{
    mfld_learner_info info;
    EXPECT(OK, mfld_learner_get_info(&learner, &info));
    return info;
}

static void windows(void)
{
    static mfld_window window;
    const number *features, low = 10, high = 30;
    EXPECT(UNINITIALIZED, TYPED(mfld_window_push)(&window, &low, 1, &features));
    EXPECT(BAD_SHAPE, TYPED(mfld_window_init)(&window, 1, 0, memory, sizeof memory));
    EXPECT(MISALIGNED, TYPED(mfld_window_init)(&window, 1, 4, ASKEW(memory), 1000));
    for (size_t channels = 3; channels > 0; channels--) {
        EXPECT(TOO_LITTLE_MEMORY, TYPED(mfld_window_init)(&window, channels, 4, memory, MFLD_WINDOW_BYTES(number, channels) - 1));
        EXPECT(OK, TYPED(mfld_window_init)(&window, channels, 4, memory, MFLD_WINDOW_BYTES(number, channels)));
    }
    EXPECT(OK, TYPED(mfld_window_push)(&window, &high, 1, &features));
    EXPECT(OK, mfld_window_restart(&window, 2));
    EXPECT(OK, TYPED(mfld_window_push)(&window, &low, 1, &features));
    REQUIRE(features == NULL);
    EXPECT(NULL_POINTER, TYPED(mfld_window_push)(&window, &high, 1, NULL));
    EXPECT(WRONG_LENGTH, TYPED(mfld_window_push)(&window, &high, 0, &features));
    EXPECT(OK, TYPED(mfld_window_push)(&window, &high, 1, &features));
    REQUIRE(features[0] == 20 && features[2] == low && features[3] == high);

    const number block[] = {10, 30, 50, 70, 90}, *rest = block;
    size_t left = 5;
    EXPECT(OK, mfld_window_restart(&window, 2));
    for (int mean = 20; mean <= 60; mean += 40) {
        EXPECT(OK, TYPED(mfld_window_push_rows)(&window, &rest, &left, &features));
        REQUIRE(features != NULL && features[0] == mean && rest + left == block + 5);
    }
    EXPECT(OK, TYPED(mfld_window_push_rows)(&window, &rest, &left, &features));
    REQUIRE(features == NULL && left == 0);
    EXPECT(OK, mfld_window_release(&window));
    EXPECT(UNINITIALIZED, mfld_window_restart(&window, 2));
}

static void the_size_macros_are_exact(void)
{
    for (size_t index = 0; index < 16; index++) {
        mfld_plan each = {.inputs = 1 + index % 2, .particles = 3, .classes = 2 + index / 2 % 2, .examples = 4 + index / 4 % 2, .batch = 1 + index / 8};
        size_t bytes = MFLD_LEARNER_BYTES(number, each.inputs, each.particles, each.classes, each.examples, each.batch);
        EXPECT(TOO_LITTLE_MEMORY, init(each, bytes - 1));
        EXPECT(OK, init(each, bytes));
        each.channels = each.inputs;
        EXPECT(WRONG_LENGTH, init(each, sizeof memory));
        each.inputs *= MFLD_FEATURES_PER_CHANNEL;
        bytes = MFLD_WINDOW_LEARNER_BYTES(number, each.channels, each.particles, each.classes, each.examples, each.batch);
        EXPECT(TOO_LITTLE_MEMORY, init(each, bytes - 1));
        EXPECT(OK, init(each, bytes));
    }
}

static void learn(void)
{
    const char *longest = "0123456789 0123456789 0123456789";
    const number example[INPUTS] = {0};
    mfld_answer answer;
    mfld_name name;
    EXPECT(BAD_SHAPE, init((mfld_plan){.inputs = 1, .particles = 1, .classes = 65538, .examples = 8, .batch = 1}, sizeof memory));
    EXPECT(NULL_POINTER, TYPED(mfld_learner_init)(&learner, NULL, memory, sizeof memory));
    EXPECT(OK, init(plan, sizeof memory));
    EXPECT(UNINITIALIZED, mfld_trainer_step((mfld_trainer *)(void *)&learner, NULL));
    EXPECT(UNTRAINED, TYPED(mfld_learner_predict)(&learner, example, INPUTS, &answer));
    EXPECT(NULL_POINTER, teach(NULL, 0, 0));
    EXPECT(BAD_NAME, teach("", 0, 0));
    EXPECT(BAD_NAME, teach("caf\xe9", 0, 0));
    EXPECT(BAD_NAME, teach("0123456789 0123456789 0123456789!", 0, 0));
    EXPECT(WRONG_LENGTH, TYPED(mfld_learner_teach)(&learner, "a", example, 1));
    EXPECT(MISALIGNED, TYPED(mfld_learner_teach)(&learner, "a", ASKEW(example), INPUTS));
    EXPECT(WRONG_NUMBER_TYPE, OTHER(mfld_learner_teach)(&learner, "a", (other_number[2]){0}, INPUTS));
    REQUIRE(info().classes == 0);

    EXPECT(OK, teach("mistake", 5, 5));
    for (int wobble = -20; wobble <= 20; wobble += 20) {
        EXPECT(OK, teach("idle", 100 + wobble, 100 - wobble));
        EXPECT(OK, teach(longest, 900 + wobble, 900 - wobble));
    }
    EXPECT(TOO_MANY_CLASSES, teach("fourth", 0, 0));
    EXPECT(UNKNOWN_CLASS, mfld_learner_forget(&learner, "fourth"));
    EXPECT(OK, mfld_learner_forget(&learner, "mistake"));
    for (uint32_t left = info().work_left; left > 0; left--) {
        EXPECT(OK, mfld_learner_work(&learner));
    }
    EXPECT(FINISHED, mfld_learner_work(&learner));
    REQUIRE(label_of(105, 95) == 0 && label_of(890, 905) == 1 && label_of(900, 100) == MFLD_NONE);
    EXPECT(NULL_POINTER, TYPED(mfld_learner_predict)(&learner, example, INPUTS, NULL));
    EXPECT(BAD_LABEL, mfld_learner_get_name(&learner, MFLD_NONE, &name));
    EXPECT(BAD_LABEL, mfld_learner_get_name(&learner, 256, &name));
    EXPECT(OK, mfld_learner_get_name(&learner, 1, &name));
    REQUIRE(strcmp(name.text, longest) == 0);

    EXPECT(OK, mfld_learner_save(&learner, append, &model));
    REQUIRE(model.length <= info().model_bytes);
    EXPECT(OK, init(plan, sizeof memory));
    EXPECT(OK, mfld_learner_load(&learner, model.bytes, model.length));
    REQUIRE(label_of(890, 905) == 1 && info().examples == 6);
}

static void misuse_checkpoints(void)
{
    mfld_flash odd = flash, unerasable = flash, small = flash;
    odd.block_bytes = 12;
    unerasable.erase = NULL;
    small.pages = 2;
    EXPECT(UNINITIALIZED, mfld_checkpoints_save(&checkpoints, &learner));
    EXPECT(BAD_REGION, mfld_checkpoints_init(&checkpoints, &odd));
    EXPECT(NULL_POINTER, mfld_checkpoints_init(&checkpoints, &unerasable));
    EXPECT(OK, mfld_checkpoints_init(&checkpoints, &small));
    EXPECT(FLASH_TOO_SMALL, mfld_checkpoints_save(&checkpoints, &learner));

    EXPECT(OK, mfld_checkpoints_init(&checkpoints, &flash));
    EXPECT(NULL_POINTER, mfld_checkpoints_load(&checkpoints, NULL));
    EXPECT(NO_CHECKPOINT, mfld_checkpoints_load(&checkpoints, &learner));
    EXPECT(OK, mfld_checkpoints_save(&checkpoints, &learner));
    EXPECT(OK, mfld_checkpoints_init(&checkpoints, &flash));
    EXPECT(UNLOADED, mfld_checkpoints_save(&checkpoints, &learner));
    EXPECT(OK, mfld_learner_release(&learner));
    EXPECT(UNINITIALIZED, mfld_checkpoints_save(&checkpoints, &learner));
    EXPECT(OK, mfld_checkpoints_release(&checkpoints));
    EXPECT(UNINITIALIZED, mfld_checkpoints_erase(&checkpoints));
}

int main(void)
{
    windows();
    the_size_macros_are_exact();
    learn();
    misuse_checkpoints();
    printf("passed");
    return 0;
}
