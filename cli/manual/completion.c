#include <stdio.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/manual/writers.h"

static const char opening[] = "# bash completion for starsift\n"
                              "_starsift() {\n"
                              "    local word=$2 previous=$3 flags='' choices=''\n"
                              "    # bash splits --flag=value into three words.\n"
                              "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                              "    case ${COMP_WORDS[1]} in\n";

// With no reply, bash offers file names.
static const char closing[] =
    "    if [[ -z $choices && $word == -* ]]; then choices=\"$flags --help --version\"; fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
    "}\n"
    "complete -o default -F _starsift starsift\n";

static void print_choices(const Option *option) {
    printf("        [[ $previous == --%s ]] && choices='", option->name);
    int length;
    const char *choice;
    for (int i = 0; (choice = choice_at(option->value_name, i, &length)); i++)
        printf(" %.*s", length, choice);
    puts("'");
}

static void print_case(const Command *command) {
    printf("    %s)\n        flags='", command->name);
    for (const Option *option = command->options; option && option->name; option++)
        printf(" --%s", option->name);
    puts("'");
    for (const Option *option = command->options; option && option->name; option++)
        if (option->type == OPTION_CHOICE) print_choices(option);
    puts("        ;;");
}

void print_bash_completion(void) {
    fputs(opening, stdout);
    for (const Command *const *command = commands; *command; command++) print_case(*command);
    fputs("    esac\n    if [[ $COMP_CWORD == 1 && $word != -* ]]; then choices='", stdout);
    for (const Command *const *command = commands; *command; command++) printf(" %s", (*command)->name);
    puts("'; fi");
    fputs(closing, stdout);
}
