#include "mlp.h"

#include <math.h>

enum { OUTPUTS = CLASSES == 2 ? 1 : CLASSES, PARAMETERS = HIDDEN * (INPUTS + 1) + OUTPUTS * (HIDDEN + 1) };

// Each row ends with its bias.
union network {
    struct {
        float hidden[HIDDEN][INPUTS + 1], output[OUTPUTS][HIDDEN + 1];
    };
    float all[PARAMETERS];
};

// A row whose own class has a residual smaller than this moves nothing.
static const float EASY = 0.02f;

static union network weights;
static float mean[INPUTS], gain[INPUTS], rows[ROWS][INPUTS];
static int order[ROWS];
static uint32_t state;

static uint32_t random_word(void)
{
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

static void standardise(const float *readings, float *row)
{
    for (int j = 0; j < INPUTS; j++)
        row[j] = (readings[j] - mean[j]) * gain[j];
}

void prepare(void)
{
    for (int j = 0; j < INPUTS; j++) {
        float sum = 0, squares = 0;
        for (int i = 0; i < ROWS; i++)
            sum += train_readings[i][j];
        mean[j] = sum / ROWS;
        for (int i = 0; i < ROWS; i++)
            squares += (train_readings[i][j] - mean[j]) * (train_readings[i][j] - mean[j]);
        gain[j] = squares > 0 ? 1 / sqrtf(squares / ROWS) : 0;
    }
    for (int i = 0; i < ROWS; i++)
        standardise(train_readings[i], rows[i]);
}

static inline float unit(const float *row, const float *values, int count)
{
    float sum = row[count];
    for (int j = 0; j < count; j++)
        sum += row[j] * values[j];
    return sum;
}

static inline void add_to_unit(float *restrict row, float factor, const float *restrict values, int count)
{
    for (int j = 0; j < count; j++)
        row[j] += factor * values[j];
    row[count] += factor;
}

static void forward(const float *restrict row, float *restrict activations, float *restrict scores)
{
    for (int h = 0; h < HIDDEN; h++)
        activations[h] = unit(weights.hidden[h], row, INPUTS);
    for (int h = 0; h < HIDDEN; h++)
        activations[h] = activations[h] > 0 ? activations[h] : 0;
    for (int k = 0; k < OUTPUTS; k++)
        scores[k] = unit(weights.output[k], activations, HIDDEN);
}

static int likeliest(const float *scores)
{
    if (OUTPUTS == 1)
        return scores[0] > 0;
    int best = 0;
    for (int k = 1; k < OUTPUTS; k++)
        if (scores[k] > scores[best])
            best = k;
    return best;
}

static void to_residuals(float *scores, int label)
{
    if (OUTPUTS == 1) {
        scores[0] = 1 / (1 + expf(-scores[0])) - label;
        return;
    }
    float top = scores[likeliest(scores)], total = 0;
    for (int k = 0; k < OUTPUTS; k++)
        total += scores[k] = expf(scores[k] - top);
    float share = 1 / total;
    for (int k = 0; k < OUTPUTS; k++)
        scores[k] *= share;
    scores[label] -= 1;
}

// Adds `factor` times the gradient of one row's log loss to the weights.
static void learn(int index, float factor)
{
    float activations[HIDDEN], residuals[OUTPUTS];
    forward(rows[index], activations, residuals);
    to_residuals(residuals, train_labels[index]);
    if (fabsf(residuals[OUTPUTS == 1 ? 0 : train_labels[index]]) < EASY)
        return;
    for (int k = 0; k < OUTPUTS; k++)
        residuals[k] *= factor;
    for (int h = 0; h < HIDDEN; h++) {
        if (activations[h] == 0)
            continue;
        float delta = 0;
        for (int k = 0; k < OUTPUTS; k++) {
            delta += residuals[k] * weights.output[k][h];
            weights.output[k][h] += residuals[k] * activations[h];
        }
        add_to_unit(weights.hidden[h], delta, rows[index], INPUTS);
    }
    for (int k = 0; k < OUTPUTS; k++)
        weights.output[k][HIDDEN] += residuals[k];
}

// Glorot's uniform start.
static void scatter(void)
{
    float hidden = sqrtf(6.0f / (INPUTS + HIDDEN)), output = sqrtf(6.0f / (HIDDEN + OUTPUTS));
    for (int p = 0; p < PARAMETERS; p++)
        weights.all[p] = (int32_t)random_word() * 0x1p-31f * (p < HIDDEN * (INPUTS + 1) ? hidden : output);
}

// Each epoch takes every row once, in a new order.
static int next_row(int visit)
{
    int at = visit % ROWS, other = at + random_word() % (ROWS - at), row = order[other];
    order[other] = order[at];
    return order[at] = row;
}

void train(struct recipe recipe)
{
    state = (recipe.seed + 1) * 0x9e3779b9u;
    scatter();
    for (int i = 0; i < ROWS; i++)
        order[i] = i;
    for (int visit = 0; visit < recipe.visits; visit++)
        learn(next_row(visit), -recipe.rate * (recipe.visits - visit) / recipe.visits);
}

float test_accuracy(void)
{
    int correct = 0;
    for (int i = 0; i < TEST_ROWS; i++) {
        float row[INPUTS], activations[HIDDEN], scores[OUTPUTS];
        standardise(test_readings[i], row);
        forward(row, activations, scores);
        correct += likeliest(scores) == test_labels[i];
    }
    return (float)correct / TEST_ROWS;
}
