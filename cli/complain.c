#include "cli/complain.h"

#include <stdio.h>

void complain(const Error *error) {
    fprintf(stderr, "starsift: %s\n", error->message);
}
