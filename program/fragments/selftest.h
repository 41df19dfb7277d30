/* What makes a kselftest of a reproducer. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define KSFT_FAIL 1

#define KSFT_SKIP 4

/*
 * Returns in a child, which goes on with the test. The parent prints the child's messages and its
 * verdict in KTAP.
 */
static inline void report_in_ktap(const char *name)
{
	char line[1000], reason[1000] = "cannot tell";
	int status = -1;

	printf("KTAP version 1\n1..1\n");
	fflush(stdout);

	FILE *messages = fdopen(memfd_create("messages", 0), "r");
	pid_t pid = messages ? fork() : -1;
	if (pid == 0) {
		dup2(fileno(messages), STDERR_FILENO);
		fclose(messages);
		return;
	}
	if (pid > 0 && waitpid(pid, &status, 0) == pid)
		for (fseek(messages, 0, SEEK_SET); fgets(line, sizeof(line), messages);) {
			line[strcspn(line, "\n")] = 0;
			printf("# %s\n", line);
			if (strstr(line, "cannot tell"))
				snprintf(reason, sizeof(reason), "%s", strstr(line, "cannot tell"));
		}

	int verdict = pid < 0 ? KSFT_SKIP : WIFEXITED(status) ? WEXITSTATUS(status) : -1;
	if (verdict == KSFT_SKIP)
		printf("ok 1 %s # SKIP %s\n", name, reason);
	else
		printf("%s 1 %s\n", verdict ? "not ok" : "ok", name);
	exit(verdict && verdict != KSFT_SKIP ? KSFT_FAIL : verdict);
}
