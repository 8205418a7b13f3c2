// starsift-assimilator: what BOINC's script_assimilator calls.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "config.h"
#include "validator/database.h"
#include "validator/upload_name.h"

enum { STORED = 0, TROUBLE = 2 };

static const char USAGE[] =
    "usage: starsift-assimilator [--database FILE] [NAME] RESULT               store a canonical result\n"
    "       starsift-assimilator [--database FILE] --error MASK NAME [ID BATCH]  note a failed workunit\n"
    "\n"
    "  --database FILE   the SQLite file, made if need be (default: $STARSIFT_DATABASE)\n"
    "  NAME              the workunit's name in BOINC (default: from the upload's name, or its header)\n"
    "\n"
    "Exit status: 0 stored, now or before; 2 trouble, and nothing was stored.\n"
    "\n"
    "Example:\n"
    "  starsift-assimilator --database signals.sqlite sky.sah\n";

typedef struct {
    const char *database, *error_mask;
    char **operands;
    int operand_count;
} Request;

static bool store_result(const Request *request, Error *error) {
    if (request->operand_count < 1 || request->operand_count > 2)
        return FAIL(error, ERROR_INPUT, "one result is needed, perhaps after a name; see --help");
    ResultFile file;
    const char *path = request->operands[request->operand_count - 1];
    bool read = result_file_read(path, &file, error);
    char upload_name[NAME_MAX + 1];
    const char *name = workunit_name_of_upload(path, upload_name) ? upload_name : file.header.name;
    if (request->operand_count == 2) name = request->operands[0];
    Database *database = read ? database_open(request->database, error) : NULL;
    bool stored = database && database_store_result(database, name, &file, error);
    database_close(database);
    result_file_free(&file);
    return stored;
}

static bool store_failure(const Request *request, Error *error) {
    uint64_t mask;
    if (!text_to_unsigned(request->error_mask, &mask) || mask > UINT32_MAX || request->operand_count < 1)
        return FAIL(error, ERROR_INPUT, "--error takes a number and a workunit's name; see --help");
    Database *database = database_open(request->database, error);
    bool stored = database && database_store_failure(database, request->operands[0], (uint32_t)mask, error);
    database_close(database);
    return stored;
}

static bool store(const Request *request, Error *error) {
    if (!request->database || !*request->database)
        return FAIL(error, ERROR_INPUT, "name the database with --database or STARSIFT_DATABASE");
    return request->error_mask ? store_failure(request, error) : store_result(request, error);
}

int main(int count, char **words) {
    static const struct option options[] = {
        {"database", required_argument, NULL, 'd'},
        {"error", required_argument, NULL, 'e'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    Request request = {.database = getenv("STARSIFT_DATABASE")};
    for (int option; (option = getopt_long(count, words, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'd': request.database = optarg; break;
        case 'e': request.error_mask = optarg; break;
        case 'h': return fputs(USAGE, stdout) < 0;
        case 'v': return puts("starsift-assimilator " VERSION) < 0;
        default: return TROUBLE;
        }
    }
    request.operands = words + optind;
    request.operand_count = count - optind;

    Error error;
    if (store(&request, &error)) return STORED;
    fprintf(stderr, "starsift-assimilator: %s\n", error.message);
    return TROUBLE;
}
