#include "candidates/barycentre.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"

static const double LIGHT_SPEED = 299792458;

double barycentric_freq(double observed_hz, double velocity) {
    return observed_hz / (1 + velocity / LIGHT_SPEED);
}

static double number_after(const char *text, const char *tag) {
    const char *found = text ? strstr(text, tag) : NULL;
    return found ? strtod(found + strlen(tag), NULL) : 0;
}

static bool is_near(Observatory site, double latitude, double longitude) {
    return fabs(site.latitude - latitude) < 0.1 && fabs(site.longitude - longitude) < 0.1;
}

bool header_site(const Header *header, Observatory *site, bool *points_of_date) {
    *site = header->origin.site;
    *points_of_date = false;
    if (origin_is_known(&header->origin)) return header->origin.has_site;

    const char *receiver = header->text ? strstr(header->text, "<receiver_cfg>") : NULL;
    *site = (Observatory){number_after(receiver, "<latitude>"), number_after(receiver, "<longitude>"),
                          number_after(receiver, "<elevation>")};
    // SETI@home counted Green Bank's longitude westward, and took Arecibo's pointings to be of the date.
    if (is_near(*site, 38.43, 79.84)) site->longitude = -site->longitude;
    *points_of_date = is_near(*site, 18.35, -66.75);
    return (site->latitude != 0 || site->longitude != 0) && fabs(site->latitude) <= 90 &&
           fabs(site->longitude) <= 360 && fabs(site->metres) < 1e5;
}

#ifdef HAVE_ERFA

#include <erfa.h>
#include <erfam.h>

// Between these the Earth's motion is carried on under the Sun's pull alone, which errs by 0.02 m/s.
enum { EPOCHS_A_DAY = 144 };

// Terrestrial time less UTC has been within 3 s of this since 1999, and a second is worth 0.006 m/s.
static const double CLOCK_LAG_DAYS = 67 / ERFA_DAYSEC;
static const double SUN_GM = 1.32712440e20, EARTH_GM = 3.986004e14, EARTH_RADIUS = 6.371e6;

bool barycentre_is_built(void) {
    return true;
}

static void bring_up_to_date(Ephemeris *ephemeris, double julian_date) {
    if (fabs(julian_date - ephemeris->julian_date) * EPOCHS_A_DAY < 1) return;
    double epoch = round(julian_date * EPOCHS_A_DAY) / EPOCHS_A_DAY;
    ephemeris->julian_date = epoch;
    double from_sun[2][3], from_barycentre[2][3];
    eraEpv00(epoch, CLOCK_LAG_DAYS, from_sun, from_barycentre);
    double distance = eraPm(from_sun[0]) * ERFA_DAU;
    eraSxp(ERFA_DAU / ERFA_DAYSEC, from_barycentre[1], ephemeris->velocity);
    eraSxp(-SUN_GM * ERFA_DAU / pow(distance, 3), from_sun[0], ephemeris->acceleration);
    ephemeris->potential = (SUN_GM / distance + EARTH_GM / EARTH_RADIUS) / (LIGHT_SPEED * LIGHT_SPEED);
    eraC2i00b(epoch, CLOCK_LAG_DAYS, ephemeris->to_intermediate);
    eraPmat06(epoch, CLOCK_LAG_DAYS, ephemeris->precession);
}

void place_to_j2000(Ephemeris *ephemeris, double julian_date, double *ra_hours, double *dec_degrees) {
    bring_up_to_date(ephemeris, julian_date);
    double direction[3], ra, dec;
    eraS2c(15 * *ra_hours * ERFA_DD2R, *dec_degrees * ERFA_DD2R, direction);
    eraTrxp(ephemeris->precession, direction, direction);
    eraC2s(direction, &ra, &dec);
    *ra_hours = eraAnp(ra) * ERFA_DR2D / 15;
    *dec_degrees = dec * ERFA_DR2D;
}

double barycentric_velocity(Ephemeris *ephemeris, Observatory site, double julian_date, double ra_hours,
                            double dec_degrees) {
    bring_up_to_date(ephemeris, julian_date);
    double turning[2][3], velocity[3], direction[3];
    eraPvtob(site.longitude * ERFA_DD2R, site.latitude * ERFA_DD2R, site.metres, 0, 0, 0,
             eraEra00(julian_date, 0), turning);
    eraTrxp(ephemeris->to_intermediate, turning[1], velocity);
    eraPpp(velocity, ephemeris->velocity, velocity);
    eraPpsp(velocity, (julian_date - ephemeris->julian_date) * ERFA_DAYSEC, ephemeris->acceleration,
            velocity);
    eraS2c(15 * ra_hours * ERFA_DD2R, dec_degrees * ERFA_DD2R, direction);

    // The site's clock runs slow, by its speed and by gravity, so it hears every frequency higher.
    double speed = eraPm(velocity) / LIGHT_SPEED, toward = eraPdp(velocity, direction) / LIGHT_SPEED;
    return LIGHT_SPEED * ((1 + toward) / sqrt(1 - speed * speed) / (1 - ephemeris->potential) - 1);
}

#else

bool barycentre_is_built(void) {
    return false;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
void place_to_j2000(Ephemeris *ephemeris, double julian_date, double *ra_hours, double *dec_degrees) {
    (void)ephemeris, (void)julian_date, (void)ra_hours, (void)dec_degrees;
}

double barycentric_velocity(Ephemeris *ephemeris, Observatory site, double julian_date, double ra_hours,
                            double dec_degrees) {
    (void)ephemeris, (void)site, (void)julian_date, (void)ra_hours, (void)dec_degrees;
    return NAN;
}

#endif
