#include <string.h>

#include "cli/arguments.h"
#include "cli/help.h"
#include "tests/unit.h"

typedef struct {
    bool loud;
    long count;
    double rate;
    const char *output;
    int format;
    TextList tones;
} Toy;

static const Option toy_options[] = {
    {"loud", 0, OPTION_FLAG, offsetof(Toy, loud), NULL, .help = "shout"},
    {"count", 0, OPTION_INTEGER, offsetof(Toy, count), "N", "how many", 1, 9},
    {"rate", 0, OPTION_NUMBER, offsetof(Toy, rate), "HZ", "how fast", -5, 5},
    {"output", 'o', OPTION_TEXT, offsetof(Toy, output), "FILE", .help = "where"},
    {"format", 0, OPTION_CHOICE, offsetof(Toy, format), "text|json|csv", .help = "how"},
    {"tone", 0, OPTION_LIST, offsetof(Toy, tones), "HZ", .help = "add a tone"},
    {0},
};

static const Toy toy_defaults = {.rate = 1.5, .format = 1};
static const Command toy = {
    .name = "toy",
    .operands = "FILE [FILE]",
    .fewest_operands = 1,
    .most_operands = 2,
    .options = toy_options,
    .defaults = &toy_defaults,
    .size = sizeof(Toy),
};

#define WORDS(...)                                                                                           \
    ((TextList){(const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)})

static void every_type_is_stored(void **state) {
    (void)state;
    Arguments arguments;
    Error error;
    assert_true(arguments_parse(&toy,
                                WORDS("-", "--loud", "--count=3", "--rate", "-2.5", "-oout", "--format",
                                      "csv", "--tone", "1", "--tone=2", "--", "--loud"),
                                &arguments, &error));
    const Toy *options = arguments.options;
    assert_true(options->loud && options->count == 3 && options->rate == -2.5 && options->format == 2);
    assert_string_equal(options->output, "out");
    assert_int_equal(options->tones.count, 2);
    assert_string_equal(options->tones.items[1], "2");
    assert_int_equal(arguments.operands.count, 2);
    assert_string_equal(arguments.operands.items[0], "-");
    assert_string_equal(arguments.operands.items[1], "--loud");
    arguments_free(&toy, &arguments);
}

static void assert_refused(TextList words, const char *cause) {
    Arguments arguments;
    Error error;
    assert_false(arguments_parse(&toy, words, &arguments, &error));
    assert_non_null(strstr(error.message, cause));
    arguments_free(&toy, &arguments);
}

static void mistakes_are_named(void **state) {
    (void)state;
    assert_refused(WORDS("--loud"), "toy needs FILE");
    assert_refused(WORDS("a", "b", "c"), "did not expect 'c'");
    assert_refused(WORDS("a", "--lou"), "no option --lou");
    assert_refused(WORDS("a", "--loud=yes"), "takes no value");
    assert_refused(WORDS("a", "-o"), "needs a value");
    assert_refused(WORDS("a", "--count", "10"), "from 1 to 9");
    assert_refused(WORDS("a", "--count", "1.5"), "whole number");
    assert_refused(WORDS("a", "--rate", "nan"), "not 'nan'");
    assert_refused(WORDS("a", "--rate", "1,5"), "not '1,5'");
    assert_refused(WORDS("a", "--format", "js"), "text|json|csv");
}

static void help_shows_only_defaults_that_can_be_typed(void **state) {
    (void)state;
    const char *expected[] = {
        "shout", "how many", "how fast (default: 1.5)", "where", "how (default: json)", "add a tone"};
    for (int i = 0; toy_options[i].name; i++) {
        OptionHelp text = option_help(&toy, &toy_options[i]);
        assert_string_equal(text.help, expected[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_is_stored),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(help_shows_only_defaults_that_can_be_typed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
