// On the PC: prints the test accuracy of each recipe on stdin.

#include <stdio.h>

#include "mlp.h"

int main(void)
{
    struct recipe recipe;
    prepare();
    while (scanf("%f %d %u", &recipe.rate, &recipe.visits, &recipe.seed) == 3) {
        train(recipe);
        printf("%.9f\n", test_accuracy());
    }
}
