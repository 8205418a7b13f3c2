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

void curve_print(FILE *stream, Curve *curve) {
    fputs("{\"marks\":[", stream);
    for (size_t i = 0; i < curve->mark_count; i++) {
        fputs(i ? ",[" : "[", stream);
        json_print_number(stream, position(curve, (double)curve->marks[i] + 0.5), FINE_DIGITS);
        fputc(',', stream);
        json_print_number(stream, curve->values[curve->marks[i]], ROUGH_DIGITS);
        fputc(']', stream);
    }
    fputs("],\"threshold\":", stream);
    json_print_number(stream, curve->threshold, ROUGH_DIGITS);
    curve_thin(curve, MAX_PROFILE_LENGTH); // which leaves a Gaussian's profile beside its fit
    fputc(',', stream);
    json_print_range(stream, "across", curve->across);
    fputc(',', stream);
    json_print_series(stream, "values", curve->values, curve->count);
    if (curve->fit) {
        fputc(',', stream);
        json_print_series(stream, "fit", curve->fit, curve->count);
    }
    fputc('}', stream);
}
