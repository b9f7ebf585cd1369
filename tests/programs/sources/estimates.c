// Checks the functions of estimates.ll against the bounds in POWER's manual, and prints how many results break them.
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

typedef void Estimate(float *lanes);
Estimate reciprocal, reciprocal_root, power_of_two, logarithm;

static int failures;

static void check(Estimate *estimate, float x, double exact, double bound) {
    float lanes[4] = {1, x, 2, 4};
    estimate(lanes);
    const bool is_close = isfinite(exact) ? fabs(lanes[1] - exact) <= bound : lanes[1] == exact;
    if (isnan(exact) ? isnan(lanes[1]) : is_close) return;
    printf("%a gives %a, not %a\n", x, lanes[1], exact);
    failures++;
}

int main(void) {
    for (int step = -126 * 16; step < 126 * 16; step++) {
        const float x = (float)step / 16, power = exp2f(x);
        const bool is_whole = step % 16 == 0;
        check(reciprocal, power, 1.0 / power, 1.0 / power / 4096);
        check(reciprocal_root, power, 1 / sqrt(power), 1 / sqrt(power) / 4096);
        check(power_of_two, x, power, is_whole ? 0 : power / 16);
        check(logarithm, power, log2(power), is_whole ? 0 : 1.0 / 32);
    }
    const float specials[] = {0, -0.0F, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < sizeof specials / sizeof *specials; i++) {
        check(reciprocal, specials[i], 1 / specials[i], 0);
        check(reciprocal_root, specials[i], 1 / sqrt(specials[i]), 0);
        check(power_of_two, specials[i], exp2(specials[i]), 0);
        check(logarithm, specials[i], log2(specials[i]), 0);
    }
    check(logarithm, -1, NAN, 0);
    check(power_of_two, 200, INFINITY, 0);
    printf("%d failures\n", failures);
    return 0;
}
