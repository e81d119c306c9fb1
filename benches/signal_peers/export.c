// An answer from the C export of a model of the pen digits.

#include "job.h"
#include "model.h"

static model_answer answer;

static int prepare(void)
{
    for (int column = 0; column < CHANNELS; column++)
        readings[0][column] = (number)(((int)readings[0][column] & 0xfff) % 100);
    return 0;
}

static int job(void)
{
    return model_classify(*readings, &answer) == MODEL_REFUSED;
}
