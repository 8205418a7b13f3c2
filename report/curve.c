#include "report/curve.h"

#include <math.h>

#include "workunits/limits.h"

static double position(const Curve *curve, double index) {
    return curve->across.from + (curve->across.to - curve->across.from) * index / (double)curve->count;
}

void curve_thin(Curve *curve, size_t most) {
    size_t run = (curve->count + most - 1) / most, kept = 0;
    for (size_t i = 0; i < curve->count; i++) {
        if (i % run == 0) curve->values[kept++] = curve->values[i];
        curve->values[kept - 1] = fmax(curve->values[kept - 1], curve->values[i]);
    }
    curve->across.to = position(curve, (double)(kept * run));
    curve->count = kept;
}

void curve_print(Json *json, const char *name, Curve *curve) {
    json_open(json, name, '{');
    json_open(json, "marks", '[');
    for (const size_t *mark = curve->marks; mark < curve->marks + curve->mark_count; mark++) {
        json_open(json, NULL, '[');
        json_number(json, NULL, position(curve, (double)*mark + 0.5), FINE_DIGITS);
        json_number(json, NULL, curve->values[*mark], ROUGH_DIGITS);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_number(json, "threshold", curve->threshold, ROUGH_DIGITS);
    curve_thin(curve, MAX_PROFILE_LENGTH); // which leaves a Gaussian's profile beside its fit
    json_range(json, "across", curve->across);
    json_numbers(json, "values", curve->values, curve->count, ROUGH_DIGITS);
    if (curve->fit) json_numbers(json, "fit", curve->fit, curve->count, ROUGH_DIGITS);
    json_close(json, '}');
}
