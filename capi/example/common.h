// Picks the number type that suits the chip, and stops at the first call that is refused.

#include <stdio.h>
#include <stdlib.h>

#include "mfld.h"

#ifdef __ARM_FP
typedef float number;
#define TYPED(call) call##_f32
#else
typedef int16_t number;
#define TYPED(call) call##_i16
#endif

static inline void check(mfld_status status)
{
    if (status != MFLD_STATUS_OK) {
        printf("mfld: %s\n", mfld_status_text(status));
        _Exit(1);
    }
}
