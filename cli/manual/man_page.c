#include <stdio.h>

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/manual/writers.h"
#include "config.h"

static const char opening[] =
    ".TH STARSIFT 1 \"\" \"" PACKAGE_STRING "\" \"User Commands\"\n"
    ".ad l\n"
    ".nh\n"
    ".SH NAME\n"
    "starsift \\- search radio recordings for drifting narrowband signals\n"
    ".SH SYNOPSIS\n"
    ".B starsift\n"
    "\\fICOMMAND\\fR [\\fIOPTION\\fR]... [\\fIFILE\\fR]...\n"
    ".SH DESCRIPTION\n"
    "starsift searches SETI@home v8 workunits on an NVIDIA GPU or on the CPU, and makes workunits from I/Q\n"
    "recordings. Data goes to standard output, and progress to standard error.\n"
    "Every command takes \\fB\\-\\-help\\fR, and \\fB\\-\\-version\\fR names the back ends that were built.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nYes, or done. A search that overflows is done.\n"
    ".TP\n1\nThe answer is no.\n"
    ".TP\n2\nTrouble. One line on standard error names the file and the cause.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B STARSIFT_TIDY_EXIT\n"
    "If set, CUDA is shut down in order before the program ends, as profilers and leak checkers need.\n"
    ".SH SEE ALSO\n"
    "The pages in the starsift folder of the system's documentation, which begin with README.md.\n";

// Prints lines of plain text, in which nothing is taken for a request or turned into typography.
static void print_text(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        switch (*text) {
        case '\\': fputs("\\e", stdout); break;
        case '-': fputs("\\-", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        case '\n': fputs("\n.br\n\\&", stdout); break;
        default: putchar(*text);
        }
    }
    putchar('\n');
}

static void print_command(const Command *command) {
    printf(".SS starsift %s [OPTION]... %s\n", command->name,
           command->most_operands ? command->operands : "");
    print_text(command->description);
    for (const Option *option = command->options; option && option->name; option++) {
        OptionHelp text = option_help(command, option);
        fputs(".TP\n.B\n", stdout);
        print_text(text.flags);
        print_text(text.help);
    }
    fputs(".PP\nExample:\n.RS\n.EX\n", stdout);
    print_text(command->example);
    fputs(".EE\n.RE\n", stdout);
}

void print_man_page(void) {
    fputs(opening, stdout);
    for (const Command *const *command = commands; *command; command++) print_command(*command);
    fputs(closing, stdout);
}
