/* Command lines for --help and the manual page. */
#pragma once

struct example {
	const char *command, *purpose;
	const char *arguments; /* as a shell reads them; they may end in "> FILE" */
};

/* The first is for a new user. The last has no command. */
extern const struct example examples[];
