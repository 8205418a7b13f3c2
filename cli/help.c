#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "config.h"
#include "engine/backends.h"

enum { PAGE_WIDTH = 80, HELP_COLUMN = 28 };

// Leaves `text` empty if the default only stands for "not given".
static void format_default(const Option *option, const void *field, char *text, size_t size) {
    if (option->type == OPTION_INTEGER && option_admits(option, (double)*(const long *)field)) {
        snprintf(text, size, "%ld", *(const long *)field);
    } else if (option->type == OPTION_NUMBER && option_admits(option, *(const double *)field)) {
        snprintf(text, size, "%.15g", *(const double *)field);
    } else if (option->type == OPTION_TEXT && *(const char *const *)field) {
        snprintf(text, size, "%s", *(const char *const *)field);
    } else if (option->type == OPTION_CHOICE) {
        int length;
        const char *choice = choice_at(option->value_name, *(const int *)field, &length);
        if (choice) snprintf(text, size, "%.*s", length, choice);
    }
}

OptionHelp option_help(const Command *command, const Option *option) {
    OptionHelp text;
    char letter[8] = "";
    if (option->letter) snprintf(letter, sizeof letter, "-%c, ", option->letter);
    bool valued = option->type != OPTION_FLAG;
    snprintf(text.flags, sizeof text.flags, "%s--%s%s%s", letter, option->name, valued ? " " : "",
             valued ? option->value_name : "");

    char value[64] = "";
    if (command->defaults && !strstr(option->help, "default"))
        format_default(option, (const char *)command->defaults + option->offset, value, sizeof value);
    snprintf(text.help, sizeof text.help, *value ? "%s (default: %s)" : "%s%s", option->help, value);
    return text;
}

// The cursor is at `indent` already.
static void print_wrapped(const char *text, int indent) {
    int column = indent;
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > PAGE_WIDTH) column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n') column = printf("\n%*s", indent, "") - 1;
        if (*text) text++;
    }
    putchar('\n');
}

static void print_entry(const char *term, const char *meaning, int meaning_column) {
    int column = printf("  %s", term);
    if (column + 2 > meaning_column) column = printf("\n") - 1;
    printf("%*s", meaning_column - column, "");
    print_wrapped(meaning, meaning_column);
}

static void print_indented(const char *lines) {
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        printf("  %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void print_overview(void) {
    printf("Usage: starsift COMMAND [OPTION]... [FILE]...\n"
           "Search radio recordings and SETI@home workunits for drifting signals.\n\nCommands:\n");
    for (const Command *const *command = commands; *command; command++)
        print_entry((*command)->name, (*command)->summary, 12);
    printf("\nExample:\n  starsift run observation.wu\n\n"
           "'starsift COMMAND --help' explains a command; --version names the back ends.\n"
           "Exit status: 0 yes or done, 1 the answer is no, 2 trouble.\n");
}

void print_command_help(const Command *command) {
    printf("Usage: starsift %s [OPTION]...%s%s\n\n", command->name, command->most_operands ? " " : "",
           command->most_operands ? command->operands : "");
    print_wrapped(command->description, 0);
    printf("\nOptions:\n");
    for (const Option *option = command->options; option && option->name; option++) {
        OptionHelp text = option_help(command, option);
        print_entry(text.flags, text.help, HELP_COLUMN);
    }
    print_entry("-h, --help", "show this help", HELP_COLUMN);
    printf("\nExample:\n");
    print_indented(command->example);
}

void print_version(void) {
    printf("%s\nback ends: cpu", PACKAGE_STRING);
    for (BackendId id = BACKEND_AUTO + 1; id < BACKEND_CPU; id++)
        if (BACKENDS[id].is_built()) printf(", %s", BACKENDS[id].name);
    putchar('\n');
}
