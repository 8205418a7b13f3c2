#include "cli/signal_table.h"

#include "base/text.h"

#define COLUMNS "%-13s %-24s %18s %12s %8s %9s %10s"

static void end_line(FILE *stream, const char *last_column) {
    if (*last_column) fputs("  ", stream);
    text_print(stream, last_column);
    fputc('\n', stream);
}

static ShortText rounded(double value, int decimals) {
    ShortText number;
    snprintf(number.text, sizeof number.text, value > -1e15 && value < 1e15 ? "%.*f" : "%.*e", decimals,
             value);
    return number;
}

static void print_row(FILE *stream, const Signal *signal, bool best, const char *last_column) {
    ShortText kind, period = {"-"};
    snprintf(kind.text, sizeof kind.text, "%s%s", best ? "best " : "", signal_kind_name(signal->kind));
    if (signal->kind == PULSE || signal->kind == TRIPLET) period = rounded(signal->period, 4);
    if (signal->kind == AUTOCORR) period = rounded(signal->delay, 4);
    fprintf(stream, COLUMNS, kind.text, julian_to_utc(signal->time).text,
            rounded(signal->detection_freq, 3).text, rounded(signal->chirp_rate, 4).text,
            rounded(signal->fft_len, 0).text, rounded(signal->peak_power, 3).text, period.text);
    end_line(stream, last_column);
}

void signal_table_print_heading(FILE *stream, const char *last_column) {
    fprintf(stream, COLUMNS, "kind", "time (UTC)", "frequency (Hz)", "drift (Hz/s)", "FFT", "power",
            "period (s)");
    end_line(stream, last_column);
}

void signal_table_print_rows(FILE *stream, const Result *result, const char *last_column) {
    for (size_t i = 0; i < result->count; i++) print_row(stream, &result->signals[i], false, last_column);
    for (SignalKind kind = 0; kind < SIGNAL_KINDS; kind++)
        if (result->has_best[kind] && !result->overflow)
            print_row(stream, &result->best[kind], true, last_column);
}

void signal_table_print(FILE *stream, const Result *result) {
    signal_table_print_heading(stream, "");
    signal_table_print_rows(stream, result, "");
}
