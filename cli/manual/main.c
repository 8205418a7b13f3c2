// Run by the build: `write-manual man|bash` prints the manual page or the shell completion.
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/manual/writers.h"

int main(int count, char **words) {
    const char *wanted = count == 2 ? words[1] : "";
    if (strcmp(wanted, "man") == 0) {
        print_man_page();
    } else if (strcmp(wanted, "bash") == 0) {
        print_bash_completion();
    } else {
        fputs("Usage: write-manual man|bash\n", stderr);
        return EXIT_TROUBLE;
    }
    return fflush(stdout) == 0 ? EXIT_YES : EXIT_TROUBLE;
}
