#include "boinc/graphics.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "boinc/graphics/parts.h"
#include "candidates/observation.h"

// The files of boinc/graphics/ and report/page/, which graphics.mk turns into C.
extern const char live_page[], live_style[], live_script[];

#define PAGE_NAME "live.html"
#define TEMPORARY_NAME "live.tmp"

enum { URL_SIZE = 256, PROGRESS_BYTES = 512 }; // BOINC takes no longer a URL

static const double PROGRESS_SECONDS = 1;
static const double DRAWING_SHARE = 0.007;
static const double GUESSED_SECONDS_A_SAMPLE = 6e-8; // of drawing one part

// The parts that are drawn as the search goes: the best of each kind, and the waterfall.
enum { WATERFALL = SIGNAL_KINDS, PARTS };

struct Graphics {
    const Prepared *prepared;
    Prepared with_samples; // made when first needed, if the search itself needs none
    Odds *odds;
    char url[URL_SIZE];
    FILE *progress;
    double opened_at, updated_at, first_progress;
    double spent, dearest; // seconds: on all the drawing, and on one part
    Signal drawn[SIGNAL_KINDS];
    unsigned editions[PARTS], next_part;
};

// The browser runs as the desktop's user, and BOINC as its own.
static FILE *create_for_all(const char *name) {
    FILE *stream = fopen(name, "wbe");
    if (stream) chmod(name, 0644);
    return stream;
}

// Unlike an OutputFile, it does not wait for the disk: a task that starts again writes all this anew.
static bool publish(FILE *temporary, const char *name, bool is_whole) {
    is_whole = !ferror(temporary) && is_whole;
    if (fclose(temporary) == 0 && is_whole && rename(TEMPORARY_NAME, name) == 0) return true;
    unlink(TEMPORARY_NAME);
    return false;
}

static bool write_text(const char *name, const char *text) {
    FILE *stream = create_for_all(TEMPORARY_NAME);
    return stream && publish(stream, name, fputs(text, stream) >= 0);
}

// A page from a file may not fetch others, but it may run them. So each part is a script that hands it JSON.
static bool begin_part(Json *json) {
    *json = (Json){.stream = create_for_all(TEMPORARY_NAME)};
    if (json->stream) fputs("receive(", json->stream);
    return json->stream;
}

static bool end_part(Json *json, const char *part, bool is_whole) {
    char name[32];
    snprintf(name, sizeof name, "live-%s.js", part);
    fputs(");\n", json->stream);
    return publish(json->stream, name, is_whole);
}

static bool make_url(char url[URL_SIZE]) {
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder)) return false;
    bool has_drive = folder[0] != '/';
    int length = snprintf(url, URL_SIZE, has_drive ? "file:///" : "file://");
    for (const char *at = folder; *at && length < URL_SIZE; at++) {
        unsigned char byte = has_drive && *at == '\\' ? '/' : (unsigned char)*at;
        size_t room = (size_t)(URL_SIZE - length);
        if (isalnum(byte) || strchr("/:._-", byte))
            length += snprintf(url + length, room, "%c", byte);
        else
            length += snprintf(url + length, room, "%%%02X", byte);
    }
    if (length + sizeof "/" PAGE_NAME > URL_SIZE) return false;
    snprintf(url + length, (size_t)(URL_SIZE - length), "/" PAGE_NAME);
    return true;
}

Graphics *graphics_open(const Prepared *prepared, const SearchState *state) {
    Error ignored;
    Graphics *graphics = allocate(1, sizeof *graphics, &ignored);
    if (!graphics) return NULL;
    *graphics = (Graphics){
        .prepared = prepared,
        .odds = odds_create(prepared->header, &prepared->plan, &ignored),
        .opened_at = wall_seconds(),
        .updated_at = -INFINITY,
        .first_progress = state->progress,
        .dearest = GUESSED_SECONDS_A_SAMPLE * prepared->header->sample_count,
        .next_part = WATERFALL,
    };
    Json json;
    if (graphics->odds && make_url(graphics->url) && begin_part(&json) &&
        end_part(&json, "workunit", print_workunit_part(&json, prepared->header, &ignored)) &&
        write_text("live.css", live_style) && write_text("live.js", live_script) &&
        write_text(PAGE_NAME, live_page))
        graphics->progress = create_for_all("live-progress.js");
    if (!graphics->progress) {
        graphics_close(graphics);
        return NULL;
    }
    graphics_update(graphics, state);
    return graphics;
}

void graphics_close(Graphics *graphics) {
    if (!graphics) return;
    if (graphics->progress) fclose(graphics->progress);
    prepared_free(&graphics->with_samples);
    odds_destroy(graphics->odds);
    free(graphics);
}

char *graphics_url(Graphics *graphics) {
    return graphics->url;
}

static const char *part_name(unsigned part) {
    return part == WATERFALL ? "waterfall" : signal_kind_name(part);
}

// It is written in place, padded to one length, so that the system need not take each edition to the disk.
static void write_progress(Graphics *graphics, const SearchState *state) {
    Json json = {.stream = graphics->progress};
    rewind(json.stream);
    fputs("receive(", json.stream);
    json_open(&json, NULL, '{');
    json_number(&json, "attempt", graphics->opened_at, FULL_DIGITS);
    json_number(&json, "time", (double)time(NULL), FULL_DIGITS);
    print_progress_members(&json, graphics->prepared, state);
    json_open(&json, "editions", '{');
    for (unsigned part = 0; part < PARTS; part++)
        json_number(&json, part_name(part), graphics->editions[part], FINE_DIGITS);
    json_close(&json, '}');
    json_close(&json, '}');
    fputs(");", json.stream);
    fprintf(json.stream, "%*s\n", PROGRESS_BYTES - (int)ftell(json.stream), "");
    fflush(json.stream);
}

// A long task may draw a little ahead of what it has earned, so that its page fills soon.
static bool can_afford_a_part(const Graphics *graphics, double progress) {
    double elapsed = wall_seconds() - graphics->opened_at, done = progress - graphics->first_progress;
    double to_come = done > 0 ? elapsed * (1 - progress) / done : 0;
    return graphics->spent + graphics->dearest <= DRAWING_SHARE * (elapsed + fmin(to_come / 2, 10 * elapsed));
}

static bool is_stale(const Graphics *graphics, unsigned part, const Result *result) {
    if (part == WATERFALL) return graphics->editions[part] == 0;
    const Signal *best = best_of_kind(result, part), *drawn = &graphics->drawn[part];
    return best && (best->peak_power != drawn->peak_power || best->freq != drawn->freq);
}

static const Prepared *drawable(Graphics *graphics, Error *error) {
    if (graphics->prepared->samples) return graphics->prepared;
    Prepared *own = &graphics->with_samples;
    return own->samples || prepare_for_figures(graphics->prepared->workunit, own, error) ? own : NULL;
}

static void draw(Graphics *graphics, unsigned part, const Result *result) {
    double started_at = wall_seconds();
    Json json;
    Error ignored;
    if (part != WATERFALL) graphics->drawn[part] = *best_of_kind(result, part);
    const Prepared *prepared = drawable(graphics, &ignored);
    if (prepared && begin_part(&json)) {
        bool is_whole = part == WATERFALL
                            ? waterfall_print(&json, NULL, prepared, &ignored)
                            : print_best_part(&json, prepared, graphics->odds, result, part, &ignored);
        graphics->editions[part] += end_part(&json, part_name(part), is_whole);
    }
    double seconds = wall_seconds() - started_at;
    graphics->spent += seconds;
    graphics->dearest = fmax(graphics->dearest, seconds);
}

void graphics_update(Graphics *graphics, const SearchState *state) {
    if (!graphics || wall_seconds() < graphics->updated_at + PROGRESS_SECONDS) return;
    graphics->updated_at = wall_seconds();
    // They take turns, lest a best that keeps changing starve the others.
    for (int turn = 0; turn < PARTS && can_afford_a_part(graphics, state->progress); turn++) {
        unsigned part = graphics->next_part++ % PARTS;
        if (is_stale(graphics, part, &state->result)) draw(graphics, part, &state->result);
    }
    write_progress(graphics, state);
}
