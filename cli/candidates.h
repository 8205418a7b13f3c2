// What the commands that sift a survey share.
#pragma once

#include "candidates/survey.h"
#include "cli/command.h"

// The row of a command's table for a `const char *` member of its struct.
#define ZONES_OPTION(Type, member)                                                                           \
    {                                                                                                        \
        "zones", 0, OPTION_TEXT, offsetof(Type, member), "FILE",                                             \
            .help =                                                                                          \
                "bands of known interference, one on each line: LOW HIGH [label], in Hz or with k, M or G"   \
    }

typedef enum {
    CANDIDATES_TEXT,
    CANDIDATES_CSV,
    CANDIDATES_JSON,
    CANDIDATES_DAT,
    CANDIDATES_WORKUNITS
} CandidatesFormat;

// Text is the short list and what was not searched. The others have only their rows.
void candidates_print(FILE *stream, const Survey *survey, CandidatesFormat format);

// As turboSETI writes its hits.
void candidates_print_dat(FILE *stream, const Survey *survey);

// Frees the survey, and gives the exit status. A file that was left out is trouble that has been told
// already.
ExitStatus survey_end(Survey *survey, bool done, Error *error);
