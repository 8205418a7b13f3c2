// Whatever result can be read gets a verdict from every check, and the same one in either order.
#include "tests/fuzz/fuzz.h"
#include "validator/audit.h"
#include "validator/compare.h"
#include "validator/plausible.h"

// Both come from verdict.seeds.
typedef struct {
    Workunit workunit;
    Prepared prepared;
    ResultFile honest;
} Truth;

static const Truth *truth(void) {
    static Truth loaded;
    Error error;
    if (!loaded.prepared.samples)
        REQUIRE(workunit_read("sky.wu", &loaded.workunit, &error) &&
                prepare_workunit(&loaded.workunit, &loaded.prepared, &error) &&
                result_file_read("corpus/whole", &loaded.honest, &error));
    return &loaded;
}

static Similarity similarity(const ResultFile *a, const ResultFile *b) {
    Error error;
    Comparison comparison;
    REQUIRE(compare_results(a, b, &comparison, &error));
    Similarity verdict = comparison.similarity;
    comparison_free(&comparison);
    return verdict;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error = {0};
    ResultFile file;
    if (!result_parse(data, size, &file.header, &file.result, &error)) return 0;
    REQUIRE(result_is_plausible(&file, &error) || error.message[0]);
    REQUIRE(similarity(&file, &truth()->honest) == similarity(&truth()->honest, &file));
    REQUIRE(similarity(&file, &file) == STRONGLY_SIMILAR || claim_count(&file.result) == 0);
    Findings findings;
    REQUIRE(audit_result(&truth()->prepared, &file, USUAL_AUDIT_READS, &findings, &error));
    REQUIRE(findings.count == 0 || findings.reasons[0].message[0]);
    result_file_free(&file);
    return 0;
}
