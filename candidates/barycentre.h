// Frequencies as they would be heard at the solar system's centre of mass, free of the Earth's motion.
#pragma once

#include "workunits/header.h"

// The Earth's place, motion and axis, which are slow to work out and serve for some minutes. Begin with
// zeros.
typedef struct {
    double julian_date;
    double velocity[3], acceleration[3]; // about the barycentre, in m/s and m/s^2
    double potential;                    // of the Sun and the Earth, over c^2
    double to_intermediate[3][3], precession[3][3];
} Ephemeris;

// False in a build without ERFA, where barycentric_velocity is NaN and places stay as they are.
bool barycentre_is_built(void);

// Where the telescope is, if the header tells, and whether its pointings are of the date and not J2000.
bool header_site(const Header *header, Observatory *site, bool *points_of_date);

void place_to_j2000(Ephemeris *ephemeris, double julian_date, double *ra_hours, double *dec_degrees);

// The site's speed toward a J2000 place, in m/s, with the terms of relativity.
double barycentric_velocity(Ephemeris *ephemeris, Observatory site, double julian_date, double ra_hours,
                            double dec_degrees);

double barycentric_freq(double observed_hz, double velocity);
