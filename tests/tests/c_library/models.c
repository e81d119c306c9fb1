// Loads the f32 model in model.mfld, with a plan that knows nothing of it.

#include "expect.h"

static mfld_learner learner;
static uint32_t memory[1 << 18];
static uint8_t model[1 << 20];

static void check(mfld_plan plan, size_t bytes, const char *wrong)
{
    const char *field;
    EXPECT(OK, mfld_learner_init_f32(&learner, &plan, memory, sizeof memory));
    REQUIRE((mfld_learner_check_model(&learner, model, bytes, &field) == MFLD_STATUS_OK) == (*wrong == 0));
    REQUIRE(strcmp(field, wrong) == 0);
}

int main(void)
{
    size_t bytes = fread(model, 1, sizeof model, fopen("model.mfld", "rb"));
    mfld_plan plan = {.examples = 128, .batch = 8}, other;
    EXPECT(BAD_MODEL, mfld_plan_for_model(&plan, model, bytes / 2));
    EXPECT(OK, mfld_plan_for_model(&plan, model, bytes));
    other = plan, other.particles++;
    check(other, bytes, "particles");
    other = plan, other.classes--;
    check(other, bytes, "classes");
    check(plan, bytes, "");
    EXPECT(OK, mfld_learner_load(&learner, model, bytes));
    (void)append;
    printf("passed");
    return 0;
}
