// Frequencies, angles, places and times, as people and their programs write them.
#pragma once

#include "recordings/split_options.h"

// Reads "77500", "77.5k", "1420.4 MHz" or "1.42e9".
bool frequency_parse(const char *text, double *hz);

// The same, or "48ksps" or "2.4 MS/s".
bool rate_parse(const char *text, double *hz);

// Reads "LOW:HIGH", or one frequency. In "1420.004:1420.006M" the prefix is of both.
bool band_parse(const char *text, Band *band);

// Reads hours, "17:45:40", "17h45m40s", or degrees that are marked as such: "266.4d".
bool right_ascension_parse(const char *text, double *hours);

// Reads degrees, "-29:00:28" or "-29d00m28s".
bool declination_parse(const char *text, double *degrees);

// Reads "LATITUDE,LONGITUDE,METRES", with longitude east-positive, or the name of a well-known telescope.
bool site_parse(const char *text, Observatory *site);

// Reads a date and a time of day, such as "2026-03-01T22:15:00.5", "2026-03-01-22:15:00" or
// "20260301_221500", as if it were UTC. Returns what follows, or NULL.
const char *moment_scan(const char *text, double *julian_date);

// The same or a date alone, then perhaps "Z", "UTC" or an offset such as "+02:00", and no more.
bool moment_parse(const char *text, double *julian_date, bool *has_zone);

// The leap seconds between the start of the year 2000 and this moment.
int leap_seconds_by(double julian_date);
