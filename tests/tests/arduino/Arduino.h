// As much of an Arduino core as the sketches use, and a main() that plays a user. Time passes a
// millisecond a loop. Each of six channels keeps its own level, and serial input comes from LESSON,
// in which ~ lets a second pass.

// It is forced on the start-up code too, which is C.
#ifdef __cplusplus

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define A0 0
#define F(text) text

static unsigned long now, lines;
inline unsigned long micros() { return now; }
inline unsigned long millis() { return now / 1000; }

inline int analogRead(int)
{
    static int reads;
    return 500 + reads++ % 6 * 100;
}

struct Port {
    const char *input = LESSON;
    void begin(long) {}
    int available()
    {
        input += *input == '~' && now % 1000000 == 0;
        return *input != 0 && *input != '~';
    }
    int read() { return *input++; }
    void print(char letter) { printf("%c", letter); }
    void print(const char *text) { printf("%s", text); }
    void print(int number) { printf("%d", number); }
    void print(double number, int) { printf("%ld", (long)number); }
    void println(const char *text = "") { printf("%s\n", text), lines++; }
};
static Port Serial;

void setup();
void loop();

int main()
{
    setup();
    for (; lines < LINES; now += 1000) {
        loop();
    }
    return 0;
}

#endif
