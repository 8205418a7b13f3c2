#include "workunits/identity.h"

#include <math.h>
#include <string.h>

#include "workunits/header_fields.h"

// Times and frequencies are printed to 14 digits. Other programs keep the rest in single precision.
#define PRINTED 2e-13
#define SINGLE 1e-6

static bool agree(const char *name, double a, double b, double tolerance, Error *why) {
    if (fabs(a - b) <= tolerance * fmax(fabs(a), fabs(b))) return true;
    return FAIL(why, ERROR_INPUT, "%s is %.14g in one header and %.14g in the other", name, a, b);
}

static bool sections_agree(const Section *section, const void *a, const void *b, Error *why) {
    for (const Field *field = section->fields; field->name; field++) {
        double tolerance = field->type == FIELD_REAL ? SINGLE : 0;
        if (!agree(field->name, field_get(field, a), field_get(field, b), tolerance, why)) return false;
    }
    return true;
}

static bool same_pointings(const Header *a, const Header *b, Error *why) {
    bool same =
        agree("the number of pointings", (double)a->pointing_count, (double)b->pointing_count, 0, why);
    for (size_t i = 0; same && i < a->pointing_count; i++)
        same = sections_agree(&COORDINATE, &a->pointings[i], &b->pointings[i], why);
    return same;
}

static bool same_observation(const Header *a, const Header *b, Error *why) {
    return agree("time_recorded_jd", a->start_julian_date, b->start_julian_date, PRINTED, why) &&
           agree("center", a->center_hz, b->center_hz, PRINTED, why) &&
           agree("base", a->base_hz, b->base_hz, PRINTED, why) && sections_agree(&SUBBAND_DESC, a, b, why) &&
           sections_agree(&DATA_DESC, a, b, why) && sections_agree(&RECEIVER_CFG, a, b, why) &&
           agree("ifft_len", a->ifft_len, b->ifft_len, 0, why) && same_pointings(a, b, why);
}

static bool same_settings(const Header *a, const Header *b, Error *why) {
    const Settings *first = &a->settings, *second = &b->settings;
    // A threshold of 0 stands for a default, which a program may print in its place.
    Header filled = *b;
    if (first->gauss_null_chi_sq_thresh == 0 || second->gauss_null_chi_sq_thresh == 0)
        filled.settings.gauss_null_chi_sq_thresh = first->gauss_null_chi_sq_thresh;
    bool same =
        sections_agree(&ANALYSIS_CFG, a, &filled, why) && sections_agree(&TRACK_CFG, a, b, why) &&
        agree("the number of drift ranges", (double)first->chirp_count, (double)second->chirp_count, 0, why);
    for (size_t i = 0; same && i < first->chirp_count; i++)
        same = sections_agree(&CHIRP_PARAMETER, &first->chirps[i], &second->chirps[i], why);
    return same;
}

// The stock program drops the elements that it does not know, so its results have neither a checksum nor an
// origin. A header with only an origin is from release 1.0.0's `split`.
static bool same_samples(const Header *a, const Header *b, Error *why) {
    if (a->has_checksum && b->has_checksum)
        return a->checksum == b->checksum ||
               FAIL(why, ERROR_INPUT,
                    "the samples differ: their checksum is %u in one header and %u in the other", a->checksum,
                    b->checksum);
    if (a->has_checksum == b->has_checksum || !origin_is_known(a->has_checksum ? &b->origin : &a->origin))
        return true;
    return FAIL(why, ERROR_INPUT, "the samples differ: the recording was split once for each");
}

bool same_workunit(const Header *a, const Header *b, Error *why) {
    if (strcmp(a->name, b->name) != 0)
        return FAIL(why, ERROR_INPUT, "the name is '%s' in one header and '%s' in the other", a->name,
                    b->name);
    return same_observation(a, b, why) && same_settings(a, b, why) && same_samples(a, b, why);
}
