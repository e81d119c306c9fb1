/* library MODEL INPUTS PARTICLES CHANNELS FAMILIES ROWS: prints what the C library's learner says of each
 * row or window on standard input, and any events. The test defines `number` and TYPED(). */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "mfld.h"

#define OK(call) assert((call) == MFLD_STATUS_OK)

static int print_event(const mfld_event *event)
{
    if (event->label != MFLD_NONE) {
        printf("event %lu %lu %d %.9g\n", (unsigned long)event->start, (unsigned long)event->end, event->label, event->probability);
    }
    return event->label != MFLD_NONE;
}

int main(int count, char **words)
{
    static uint32_t memory[1 << 16], window_memory[1 << 13], stream_memory[1 << 14];
    static uint8_t file[1 << 16];
    assert(count == 7);
    const mfld_plan plan = {
        .inputs = atoi(words[2]), .particles = atoi(words[3]), .channels = atoi(words[4]), .classes = 10, .examples = 64, .batch = 1,
        .families = atoi(words[5]), .window_rows = atoi(words[6]), .centers = 32,
    };
    mfld_learner learner = MFLD_ZEROS;
    mfld_window window = MFLD_ZEROS;
    mfld_stream stream = MFLD_ZEROS;
    mfld_stream_shape shape;
    mfld_event event;
    mfld_learner_info info;
    OK((plan.particles > 0 ? TYPED(mfld_learner_init) : TYPED(mfld_detector_init))(&learner, &plan, memory, sizeof memory));
    OK(mfld_learner_load(&learner, file, fread(file, 1, sizeof file, fopen(words[1], "rb"))));
    OK(mfld_learner_get_info(&learner, &info));
    if (plan.channels > 0) {
        OK(TYPED(mfld_window_init_families)(&window, plan.families, plan.channels, info.window_rows, window_memory, sizeof window_memory));
        OK(TYPED(mfld_learner_get_stream_shape)(&learner, &shape));
        OK((plan.families == MFLD_STATISTICS ? TYPED(mfld_stream_init_statistics) : TYPED(mfld_stream_init))(&stream, &shape, stream_memory, sizeof stream_memory));
    }

    size_t columns = plan.channels > 0 ? plan.channels : plan.inputs;
    double values[32];
    number readings[32];
    for (size_t read = 0; scanf("%lf", &values[read % columns]) == 1;) {
        if (++read % columns != 0) {
            continue;
        }
        const number *example = readings;
        OK(TYPED(mfld_learner_to_readings)(&learner, values, columns, readings));
        if (plan.channels > 0) {
            OK(TYPED(mfld_window_push)(&window, readings, columns, &example));
            OK(TYPED(mfld_stream_push)(&stream, &learner, readings, columns, &event));
            print_event(&event);
        }
        if (example != NULL) {
            mfld_answer answer;
            OK(TYPED(mfld_learner_predict)(&learner, example, plan.inputs, &answer));
            assert(answer.label == (answer.strangeness > 1 ? MFLD_NONE : answer.best));
            printf("%d %.9g %.9g\n", answer.best, answer.strangeness, answer.probability);
        }
    }
    for (int has_more = plan.channels > 0; has_more; has_more = print_event(&event)) {
        OK(mfld_stream_finish(&stream, &learner, &event));
    }
    OK(mfld_learner_release(&learner));
    return 0;
}
