/* What --help prints. */
#pragma once

#include <stdio.h>

#include "fuzzer/cli/usage.h"

void help_print_overview(FILE *out);
void help_print_command(const struct command_spec *command, FILE *out);
