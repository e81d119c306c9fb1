/* Prints what an exported i16 model says of the rows in ROWS, in whole numbers. It builds for an AVR,
 * where it writes to the UART, and for the PC. */

#include <stdio.h>
#include <string.h>

static const name(value) rows[][NAME(COLUMNS)] MFLD_FLASH = {
#include ROWS
};

#ifdef __AVR__
#include <avr/interrupt.h>
#include <avr/sleep.h>

static int send(char letter, FILE *file)
{
    (void)file;
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)letter;
    return 0;
}

static FILE uart = FDEV_SETUP_STREAM(send, NULL, _FDEV_SETUP_WRITE);
#endif

#ifdef HAS_WINDOWS
static name(window) window;
#define ask(values, answer) name(classify)(&window, values, answer)
#else
#define ask name(classify)
#endif

int main(void)
{
#ifdef __AVR__
    UCSR0B = 1 << TXEN0;
    stdout = &uart;
#endif
#ifdef HAS_WINDOWS
    name(start)(&window, NAME(WINDOW_ROWS));
#endif
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        name(value) values[NAME(COLUMNS)];
        for (int column = 0; column < NAME(COLUMNS); column++) {
            values[column] = MFLD_READ(rows[row][column]);
        }
        name(answer) answer = {0};
        int label = ask(values, &answer);
        if (label != NAME(WAITING)) {
            printf("<answer %d %ld", label, (long)answer.strangeness);
            for (int index = 0; index < NAME(CLASSES); index++) {
                printf(" %d", answer.probabilities[index]);
            }
            printf(">\n");
        }
#ifdef HAS_STREAM
        static name(stream) stream;
        name(event) event;
        if (name(listen)(&stream, values, &event) >= 0) {
            uint32_t bits;
            memcpy(&bits, &event.probability, sizeof bits);
            printf("<event %lu %lu %d %lu>\n", (unsigned long)event.start, (unsigned long)event.end, event.label, (unsigned long)bits);
        }
#endif
    }
#ifdef __AVR__
    /* The simulator ends once nothing can wake the chip. */
    cli();
    sleep_mode();
#endif
    return 0;
}
