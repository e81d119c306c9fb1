// Starts a Cortex-M, with standard I/O and the exit code passed to QEMU by semihosting.

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern char stack_top[], data_image[], data_start[], data_end[], bss_start[], end[];
void initialise_monitor_handles(void);
int main(void);

void reset(void)
{
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; // CPACR: turn the FPU on.
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(end - bss_start));
    initialise_monitor_handles();
    setvbuf(stdout, NULL, _IONBF, 0);
    _exit(main());
}

static void fault(void)
{
    _exit(2);
}

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
