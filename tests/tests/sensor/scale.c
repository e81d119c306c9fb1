// A blank gauge is shown two weights, and after a reset weighs others.
#include "scale.h"
#include "board.h"

int main(void)
{
    paint_stack();
    scale_begin(&flash);
    if (!has_been_reset()) {
        scale_teach((float[]){0});
        scale_feed(*lesson_0, COUNT(lesson_0));
        scale_teach((float[]){500});
        scale_feed(*lesson_1, COUNT(lesson_1));
        scale_teach(NULL);
        while (scale_work()) {}
        reset_chip();
    }
    scale_event event;
    scale_feed(*later, COUNT(later));
    while (scale_next(&event)) {
        printf("%d %d\n", (int)(event.outputs[0].value + 0.5f), (int)event.start);
    }
    return finish();
}
