// A blank detector learns a motor's hum, and after a reset names the fault that follows it.
#include "motor.h"
#include "board.h"

int main(void)
{
    paint_stack();
    motor_begin(&flash);
    if (!has_been_reset()) {
        motor_teach("normal");
        motor_feed(*lesson_0, COUNT(lesson_0));
        motor_teach(NULL);
        while (motor_work()) {}
        reset_chip();
    }
    motor_event event;
    motor_feed(*later, COUNT(later));
    while (motor_next(&event)) {
        printf("%s %d\n", event.name, (int)event.start);
    }
    return finish();
}
