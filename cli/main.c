#include <stdio.h>
#include <string.h>

#include "base/os/process.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/complain.h"
#include "cli/help.h"
#include "engine/backends.h"

static ExitStatus run_command_line(const Command *command, TextList words, Error *error) {
    Arguments arguments;
    ExitStatus status = EXIT_YES;
    if (!arguments_parse(command, words, &arguments, error)) {
        error_advise(error, "see 'starsift %s --help'", command->name);
        status = EXIT_TROUBLE;
    } else if (arguments.wants_help) {
        print_command_help(command);
    } else if (arguments.wants_version) {
        print_version();
    } else {
        status = command->run(arguments.options, arguments.operands, error);
    }
    arguments_free(command, &arguments);
    return status;
}

static ExitStatus dispatch(TextList words, Error *error) {
    if (words.count == 0) {
        error_set(error, ERROR_INPUT, "a command is needed; see 'starsift --help'");
        return EXIT_TROUBLE;
    }
    const char *name = words.items[0];
    if (strcmp(name, "--version") == 0) {
        print_version();
        return EXIT_YES;
    }
    bool wants_help = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0;
    if (wants_help && words.count == 1) {
        print_overview();
        return EXIT_YES;
    }
    if (wants_help) name = words.items[1];
    const Command *command = command_named(name);
    if (!command) {
        error_set(error, ERROR_INPUT, "there is no command '%s'; see 'starsift --help'", name);
        return EXIT_TROUBLE;
    }
    if (!wants_help) return run_command_line(command, (TextList){words.items + 1, words.count - 1}, error);
    print_command_help(command);
    return EXIT_YES;
}

int main(int count, char **words) {
    process_start();
    backends_tune_process();
    Error error = {0};
    ExitStatus status = dispatch((TextList){(const char **)words + 1, count > 0 ? count - 1 : 0}, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_TROUBLE) {
        error_set(&error, ERROR_SYSTEM, "standard output could not be written");
        status = EXIT_TROUBLE;
    }
    if (status == EXIT_TROUBLE && error.message[0]) complain(&error);
    if (exit_is_quick()) process_end_now((int)status);
    return (int)status;
}
