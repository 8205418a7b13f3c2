// Sources as a .dat table of hits, which turboSETI's event finder reads: nine lines of heading, and twelve
// columns. It has no column for a verdict, so noise is left out.
#include "base/text.h"
#include "cli/candidates.h"

static const double JULIAN_MJD = 2400000.5;

// A hit's frequency is stated at the table's start, unless that is more than these seconds before its scan.
static const double LONGEST_SESSION = 3600;

static const char RULE[] = "# -------------------------- o --------------------------\n";

static void print_angle(FILE *stream, const char *name, double angle, char unit) {
    fprintf(stream, "\t%s: ", name);
    if (isnan(angle)) return;
    long tenths = lround(fabs(angle) * 36000);
    fprintf(stream, "%s%ld%c%02ldm%02ld.%lds", angle < 0 ? "-" : "", tenths / 36000, unit, tenths / 600 % 60,
            tenths / 10 % 60, tenths % 10);
}

// It describes the first scan, as a table is meant to have one.
static void print_heading(FILE *stream, const Survey *survey) {
    Coverage blank = {.recording = "", .target = "", .place = {NAN, NAN}, .is_undated = true};
    const Coverage *first = survey->workunit_count ? survey->workunits : &blank;
    for (size_t i = 0; i < survey->workunit_count; i++)
        if (survey->workunits[i].start < first->start) first = &survey->workunits[i];
    double seconds = survey->scans ? survey->scans[first->scan].end - first->start : 0;
    double drift = first->track_drift >= 0 ? first->track_drift : first->classic_drift;
    double bin = survey->source_count ? source_best(survey, survey->sources)->path.bin : NAN;

    fprintf(stream, "%s# File ID: ", RULE);
    text_print(stream, first->recording);
    fprintf(stream, "\n%s# Source:", RULE);
    text_print(stream, first->target);
    fputs("\n# MJD: ", stream);
    if (!first->is_undated) fprintf(stream, "%.9f", seconds_to_julian(first->start) - JULIAN_MJD);
    print_angle(stream, "RA", first->place.ra, 'h');
    print_angle(stream, "DEC", first->place.dec, 'd');
    fprintf(stream, "\n# DELTAT: %.6f\tDELTAF(Hz): %.6f\tmax_drift_rate: %.6f\tobs_length: %.6f\n", 1 / bin,
            bin, first->has_settings ? drift : NAN, seconds);
    fputs(
        "# --------------------------\n"
        "# Top_Hit_# \tDrift_Rate \tSNR \tUncorrected_Frequency \tCorrected_Frequency \tIndex \tfreq_start \t"
        "freq_end \tSEFD \tSEFD_freq \tCoarse_Channel_Number \tFull_number_of_hits \t\n"
        "# --------------------------\n",
        stream);
}

static void print_hit(FILE *stream, const Survey *survey, const Source *source) {
    const Detection *best = source_best(survey, source);
    const Scan *scan = &survey->scans[survey->workunits[best->workunit].scan];
    Path path = source_path(survey, source);
    double start = scan->start - survey->start < LONGEST_SESSION ? survey->start : scan->start;
    double hz = path_freq_at(&path, start),
           spread = fabsf(path.rate) * path.duration + path_freq_doubt(&path);
    // The excess over the noise in its standard deviations, which shrink as spectra are added.
    double snr = (best->path.power - 1) * (path.kind == TRACK ? sqrtf(path.duration * path.bin) : 1);
    fprintf(stream, "%06zu\t%10.6f\t%10.6f\t%16.9f\t%16.9f\t%.0f\t%16.9f\t%16.9f\t0.0\t0.000000\t0\t%u\t\n",
            (size_t)(source - survey->sources) + 1, path.rate, snr, hz / 1e6, hz / 1e6,
            fmax(round((hz - scan->band.low_hz) / path.bin), 0), (hz - spread) / 1e6, (hz + spread) / 1e6,
            source->count);
}

void candidates_print_dat(FILE *stream, const Survey *survey) {
    print_heading(stream, survey);
    for (size_t i = 0; i < survey->source_count && survey->sources[i].reason != LIKE_NOISE; i++)
        print_hit(stream, survey, &survey->sources[i]);
}
