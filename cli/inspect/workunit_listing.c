// A workunit's header, plan and cost, as one record.
#include <math.h>

#include "base/text.h"
#include "cli/inspect/listings.h"
#include "client/work.h"
#include "workunits/header_fields.h"

static void record_observation(Records *records, const Header *header, const Plan *plan) {
    record_text(records, "workunit", header->name);
    record_text(records, "start_utc", julian_to_utc(header->start_julian_date).text);
    record_number(records, "start_jd", header->start_julian_date);
    record_number(records, "duration_s", plan->duration);
    record_number(records, "samples", header->sample_count);
    record_number(records, "bits", header->bits_per_sample / 2.0);
    record_number(records, "sample_rate_hz", header->sample_rate);
    record_number(records, "center_hz", header->center_hz);
    record_number(records, "base_hz", header->base_hz);
    record_number(records, "ifft_len", header->ifft_len);
    record_number(records, "ra_hours", header->pointings->ra_hours);
    record_number(records, "decl_deg", header->pointings->dec_degrees);
    record_number(records, "angle_range_deg", header->angle_range);
    record_number(records, "beam_deg", plan->beam);
}

static void record_settings(Records *records, const Header *header) {
    for (const Field *field = ANALYSIS_CFG.fields; field->name; field++)
        record_number(records, field->name, field_get(field, header));
}

static void record_cost(Records *records, const Plan *plan) {
    static const char *const names[STAGE_COUNT] = {
        [STAGE_SPECTRA] = "operations_spectra",     [STAGE_AUTOCORRELATIONS] = "operations_autocorr",
        [STAGE_GAUSSIANS] = "operations_gaussians", [STAGE_TRIPLETS] = "operations_triplets",
        [STAGE_PULSES] = "operations_pulses",
    };
    ByStage operations = plan_operations(plan);
    double total = 0;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        record_number(records, names[stage], round(operations.of[stage]));
        total += round(operations.of[stage]);
    }
    record_number(records, "operations", total);
}

typedef enum { LENGTH, PAIRS, GAUSSIAN_PAIRS, TRIPLET_PAIRS, PULSE_PAIRS, DRIFT_LIMIT, COLUMNS } Column;

// A row for each FFT length that is searched.
typedef struct {
    double columns[COLUMNS][LOG_LENGTHS];
    size_t rows;
} LengthTable;

static LengthTable tabulate_lengths(const Plan *plan) {
    double fastest[LOG_LENGTHS] = {0};
    for (size_t i = 0; i < plan->pair_count; i++)
        fastest[plan->pairs[i].log_length] = fabs(pair_drift_rate(plan, plan->pairs[i]));
    LengthTable table = {0};
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &plan->lengths[log_length];
        double pairs = (double)at->pair_count;
        if (at->pair_count == 0) continue;
        const double row[COLUMNS] = {at->length,
                                     pairs,
                                     at->gaussians ? pairs : 0,
                                     at->triplets ? pairs : 0,
                                     (double)at->pulse_pair_count,
                                     fastest[log_length]};
        for (Column column = 0; column < COLUMNS; column++) table.columns[column][table.rows] = row[column];
        table.rows++;
    }
    return table;
}

static void record_lengths(Records *records, const LengthTable *table) {
    static const char *const names[COLUMNS] = {"fft_lengths",   "pairs_by_length", "with_gaussians",
                                               "with_triplets", "with_pulses",     "fastest_drift_hz_per_s"};
    for (Column column = 0; column < COLUMNS; column++)
        record_numbers(records, names[column], table->columns[column], table->rows);
}

static void print_lengths(FILE *stream, const LengthTable *table) {
    fprintf(stream, "\n%10s %10s %15s %14s %12s %21s\n", "FFT length", "pairs", "with Gaussians",
            "with triplets", "with pulses", "fastest drift (Hz/s)");
    const double(*columns)[LOG_LENGTHS] = table->columns;
    for (size_t row = 0; row < table->rows; row++)
        fprintf(stream, "%10.0f %10.0f %15.0f %14.0f %12.0f %21.4f\n", columns[LENGTH][row],
                columns[PAIRS][row], columns[GAUSSIAN_PAIRS][row], columns[TRIPLET_PAIRS][row],
                columns[PULSE_PAIRS][row], columns[DRIFT_LIMIT][row]);
}

// A table for people leaves out what is not known, and the other formats have every column in every row.
static void record_if(Records *records, bool known, const char *name, double value) {
    if (known || records->format != RECORDS_TEXT) record_number(records, name, known ? value : NAN);
}

static void record_source(Records *records, const Header *header) {
    const Origin *origin = &header->origin;
    if (*origin->target || records->format != RECORDS_TEXT) record_text(records, "target", origin->target);
    if (*origin->polarisation || records->format != RECORDS_TEXT)
        record_text(records, "polarisation", origin->polarisation);
    record_flag(records, "pointing_known", !origin_is_known(origin) || origin->has_pointing);
    record_if(records, origin->has_site, "site_latitude_deg", origin->site.latitude);
    record_if(records, origin->has_site, "site_longitude_deg", origin->site.longitude);
    record_if(records, origin->has_site, "site_height_m", origin->site.metres);
    record_if(records, origin->beam_degrees > 0, "true_beam_deg", origin->beam_degrees);
    record_if(records, header->has_checksum, CHECKSUM.name, header->checksum);
}

static void record_tracks(Records *records, const Header *header, const TrackPlan *plan) {
    bool asked = settings_ask_for_tracks(&header->settings);
    for (const Field *field = TRACK_CFG.fields; field->name; field++)
        record_if(records, asked, field->name, field_get(field, header));
    record_if(records, asked, "track_spectra", plan->spectra);
    record_if(records, asked, "track_spectrum_s", plan->seconds);
    record_if(records, asked, "tracks_summed", track_plan_size(plan));
}

static void record_workunit(Records *records, const char *path, const Header *header, const Plan *plan) {
    record_text(records, "file", path);
    record_observation(records, header, plan);
    record_settings(records, header);
    record_number(records, "drift_step_hz_per_s", plan->pair_count ? plan->drift_step : NAN);
    record_number(records, "pairs", (double)plan->pair_count);
    record_cost(records, plan);
    LengthTable table = tabulate_lengths(plan);
    if (records->format != RECORDS_TEXT) record_lengths(records, &table);
    record_source(records, header);
    record_tracks(records, header, &plan->tracks);
    if (records->format == RECORDS_TEXT && table.rows > 0) print_lengths(records->stream, &table);
    record_end(records);
}

bool list_workunit(Listing *listing, const char *path, const Header *header, Error *error) {
    Plan plan;
    if (!plan_create(header, &plan, error)) return false;
    Records *records = &listing->records;
    if (records->format == RECORDS_CSV && listing->files == 0)
        record_workunit(&(Records){records->stream, RECORDS_CSV_HEADING, 0, 0}, path, header, &plan);
    record_workunit(records, path, header, &plan);
    plan_free(&plan);
    return true;
}
