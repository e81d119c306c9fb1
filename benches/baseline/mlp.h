// One hidden layer of ReLU units, in plain C. The build defines INPUTS, CLASSES, HIDDEN, ROWS and TEST_ROWS.

#include <stdint.h>

extern const float train_readings[ROWS][INPUTS], test_readings[TEST_ROWS][INPUTS];
extern const uint8_t train_labels[ROWS], test_labels[TEST_ROWS];

struct recipe {
    // At the first step. It falls in a straight line to 0.
    float rate;
    // The rows that the run takes, repeats included.
    int visits;
    uint32_t seed;
};

// Standardises the training rows, once.
void prepare(void);
void train(struct recipe recipe);
float test_accuracy(void);
