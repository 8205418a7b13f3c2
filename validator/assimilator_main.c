// starsift-assimilator: what BOINC's script_assimilator calls.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/os/process.h"
#include "base/text.h"
#include "config.h"
#include "validator/store.h"
#include "validator/uploads.h"

enum { STORED = 0, TROUBLE = 2 };

static const char USAGE[] =
    "usage: starsift-assimilator [OPTION...] [NAME] RESULT                 store a canonical result\n"
    "       starsift-assimilator [OPTION...] --error MASK NAME [ID BATCH]  note a failed workunit\n"
    "       starsift-assimilator [OPTION...] --upgrade                     only make or migrate the "
    "database\n"
    "\n"
    "  --database FILE   the SQLite file, made or migrated if need be (default: $STARSIFT_DATABASE);\n"
    "                    the result's own file is kept in the folder FILE.kept\n"
    "  --workunits DIR   keep the workunit too, from DIR or one of its folders\n"
    "  NAME              the workunit's name in BOINC (default: from the upload's name, or its header)\n"
    "\n"
    "Exit status: 0 stored, now or before; 2 trouble, and nothing was stored.\n"
    "\n"
    "Example:\n"
    "  starsift-assimilator --database signals.sqlite sky.sah\n";

typedef struct {
    const char *database, *workunits, *error_mask;
    bool upgrade;
    char **operands;
    int operand_count;
} Request;

// BOINC's daemon stops at any trouble. A workunit that is gone for good is not worth that.
static bool read_workunit(const char *folder, FinishedJob *job, Error *error) {
    char path[PATH_MAX];
    if (find_workunit(folder, job->name, path, error) &&
        input_file_read(path, MAX_FILE_BYTES, &job->workunit, error))
        return true;
    if (error->kind != ERROR_INPUT) return false;
    job->workunit = (Bytes){0};
    fprintf(stderr, "starsift-assimilator: %s; keeping the result alone\n", error->message);
    return true;
}

static bool read_result(const char *path, FinishedJob *job, Error *error) {
    if (!input_file_read(path, MAX_FILE_BYTES, &job->result, error)) return false;
    return result_parse(job->result.data, job->result.size, &job->file.header, &job->file.result, error) ||
           FAIL_IN(error, "%s", input_file_name(path));
}

static bool assimilate_result(const Request *request, Database *database, Error *error) {
    if (request->operand_count < 1 || request->operand_count > 2)
        return FAIL(error, ERROR_INPUT, "one result is needed, perhaps after a name; see --help");
    const char *path = request->operands[request->operand_count - 1];
    char upload_name[JOB_NAME_SIZE];
    FinishedJob job = {0};
    job.name = workunit_name_of_upload(path, upload_name) ? upload_name : job.file.header.name;
    if (request->operand_count == 2) job.name = request->operands[0];
    bool stored = read_result(path, &job, error) &&
                  (!request->workunits || read_workunit(request->workunits, &job, error)) &&
                  database_open(database, request->database, error) && store_result(database, &job, error);
    result_file_free(&job.file);
    free(job.result.data);
    free(job.workunit.data);
    return stored;
}

static bool assimilate_failure(const Request *request, Database *database, Error *error) {
    uint64_t mask;
    if (!text_to_unsigned(request->error_mask, &mask) || mask > UINT32_MAX || request->operand_count < 1)
        return FAIL(error, ERROR_INPUT, "--error takes a number and a workunit's name; see --help");
    return database_open(database, request->database, error) &&
           store_failure(database, request->operands[0], (uint32_t)mask, error);
}

static bool assimilate(const Request *request, Database *database, Error *error) {
    if (!request->database || !*request->database)
        return FAIL(error, ERROR_INPUT, "name the database with --database or STARSIFT_DATABASE");
    if (request->error_mask) return assimilate_failure(request, database, error);
    if (request->upgrade && request->operand_count == 0)
        return database_open(database, request->database, error);
    return assimilate_result(request, database, error);
}

int main(int count, char **words) {
    static const struct option options[] = {
        {"database", required_argument, NULL, 'd'},
        {"workunits", required_argument, NULL, 'w'},
        {"error", required_argument, NULL, 'e'},
        {"upgrade", no_argument, NULL, 'u'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    process_start();
    Request request = {.database = getenv("STARSIFT_DATABASE")};
    for (int option; (option = getopt_long(count, words, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'd': request.database = optarg; break;
        case 'w': request.workunits = optarg; break;
        case 'e': request.error_mask = optarg; break;
        case 'u': request.upgrade = true; break;
        case 'h': return fputs(USAGE, stdout) < 0;
        case 'v': return puts("starsift-assimilator " VERSION) < 0;
        default: return TROUBLE;
        }
    }
    request.operands = words + optind;
    request.operand_count = count - optind;

    Error error;
    Database database = {0};
    bool stored = assimilate(&request, &database, &error);
    database_close(&database);
    if (stored) return STORED;
    fprintf(stderr, "starsift-assimilator: %s\n", error.message);
    return TROUBLE;
}
