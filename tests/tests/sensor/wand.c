// A blank classifier learns two gestures from a stream, and after a reset finds them in another.
#include "wand.h"
#include "board.h"

int main(void)
{
    paint_stack();
    wand_begin(&flash);
    if (!has_been_reset()) {
        wand_teach("slow");
        wand_feed(*lesson_0, COUNT(lesson_0));
        wand_teach("quick");
        wand_feed(*lesson_1, COUNT(lesson_1));
        wand_teach(NULL);
        while (wand_work()) {}
        reset_chip();
    }
    wand_event event;
    wand_feed(*later, COUNT(later));
    while (wand_next(&event)) {
        printf("%s %d\n", event.name, (int)event.start);
    }
    return finish();
}
