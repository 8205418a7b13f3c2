// Both are made from the table of commands, so neither can fall behind the program.
#pragma once

void print_man_page(void);
void print_bash_completion(void);
