#include "validator/claim_check.h"

#include <stdlib.h>

#include "client/locate.h"
#include "validator/rules.h"

enum { PROFILE_ROUNDING = 2 }; // of 255

typedef struct {
    Claim claim;
    bool holds;
    size_t sightings;
    Sighting nearest;
    Gap gap;
} Inquiry;

static bool same_profile(const Signal *a, const Signal *b) {
    if (a->pot_length != b->pot_length) return false;
    for (uint32_t i = 0; i < a->pot_length; i++)
        if (abs(a->pot[i] - b->pot[i]) > PROFILE_ROUNDING) return false;
    return true;
}

bool sighting_bears_out(const Signal *seen, const Signal *claimed) {
    return signal_gap(seen, claimed, FOR_AUDIT).size <= 1 && same_profile(seen, claimed);
}

void examine_openly(Examiner *examiner, const Place *place, Witness witness) {
    bool gate_closed = false;
    examine(examiner, place, &gate_closed, witness);
}

// No result reaches further into one place than MAX_SIGNALS.
static bool goes_on(const Inquiry *inquiry) {
    return !inquiry->holds && inquiry->sightings <= MAX_SIGNALS;
}

static bool weigh(void *context, const Sighting *sighting) {
    Inquiry *inquiry = context;
    const Signal *claimed = inquiry->claim.signal;
    Gap gap = signal_gap(&sighting->signal, claimed, FOR_AUDIT);
    if (inquiry->sightings++ == 0 || gap.size < inquiry->gap.size) {
        inquiry->nearest = *sighting;
        inquiry->gap = gap;
    }
    bool qualifies = sighting->reportable || inquiry->claim.number == 0;
    inquiry->holds = qualifies && sighting_bears_out(&sighting->signal, claimed);
    return goes_on(inquiry);
}

static bool refute(const Inquiry *inquiry, Error *why) {
    const Signal *claimed = inquiry->claim.signal, *seen = &inquiry->nearest.signal;
    const Rule *rule = inquiry->gap.rule;
    if (inquiry->sightings == 0)
        return FAIL(why, ERROR_INPUT, "the samples hold no %s there", signal_kind_name(claimed->kind));
    if (inquiry->gap.size > 1) {
        // A wrong `freq` makes `detection_freq` wrong too, so the compared fields come first.
        Gap plainer = signal_gap(seen, claimed, FOR_COMPARISON);
        if (plainer.size > 1) rule = plainer.rule;
        return FAIL(why, ERROR_INPUT, "%s is %.14g, but the samples give %.14g", rule->name,
                    ruled_value(rule, claimed), ruled_value(rule, seen));
    }
    if (!same_profile(seen, claimed))
        return FAIL(why, ERROR_INPUT, "pot is not the profile that the samples give");
    return FAIL(why, ERROR_INPUT, "it is in the samples, but below the threshold for a report");
}

bool claim_holds(const Prepared *prepared, Examiner *examiner, Claim claim, Error *why) {
    Location location;
    if (!locate_signal(prepared->header, &prepared->plan, claim.signal, &location, why)) return false;
    Inquiry inquiry = {.claim = claim};
    for (size_t i = 0; i < location_size(&location) && goes_on(&inquiry); i++) {
        Place place = location_place(&location, i);
        examine_openly(examiner, &place, (Witness){weigh, &inquiry});
    }
    return inquiry.holds || refute(&inquiry, why);
}
