/* Source lines for frames. A few compiled functions stand in for a vmlinux. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/process.h"
#include "vm/annotate.h"
#include "vm/arch.h"

#define IMAGE "arch/x86/boot/bzImage"
#define HEADER "6.12.0 (a@b) #7 SMP today"

/* The alignment makes the size of outer() 0x1000. */
static const char source[] =
	"const char placeholder[] = \"Linux version 6.12.0 (a@b) (gcc) # SMP \\n\";\n"
	"const char banner[] = \"Linux version 6.12.0 (a@b) (gcc) #7 SMP today\\n\";\n"
	"static inline __attribute__((always_inline)) void inner(void)\n"
	"{ __asm__ volatile(\".rept 128; nop; .endr\"); }\n"
	"__attribute__((aligned(4096))) void outer(void) {\n"
	"	inner();\n"
	"	__asm__ volatile(\".rept 128; nop; .endr\"); }\n"
	"__attribute__((aligned(4096))) void _start(void) {}\n";

static struct error error;
static char *folder;

static void put(const char *path, const char *content)
{
	assert_true(file_write(path, content, strlen(content), &error));
}

static int build_tree(void **state)
{
	struct command cc = { .arguments = (const char *[]){ "cc", "-O1", "-g1", "-static",
							     "-nostdlib", "-fno-toplevel-reorder",
							     "core.c", "-o", "vmlinux", NULL } };

	(void)state;
	folder = folder_create_temporary(&error);
	assert_int_equal(chdir(folder), 0);
	assert_true(folder_create("arch/x86/boot", &error));
	put("core.c", source);
	assert_true(command_run(&cc, &error));
	assert_int_equal(cc.status, 0);
	command_free(&cc);
	return 0;
}

static int remove_tree(void **state)
{
	(void)state;
	folder_remove(folder);
	free(folder);
	return 0;
}

static void assert_annotated(const char *header, const char *report, const char *expected)
{
	struct target target = { .image = (char[]){ IMAGE },
				 .arch = arch_named(NULL, &error)->name };
	struct text out = { 0 };

	put(IMAGE, header);
	crash_annotate(&target, report, &out);
	assert_string_equal(text_string(&out), expected ?: report);
	text_free(&out);
}

static void frames_get_lines_and_inlined_functions(void **state)
{
	(void)state;
	assert_annotated(
		HEADER, "Call Trace:\n[ 1.0]  ? outer+0x20/0x1000\n outer+0x90/0x1000",
		"Call Trace:\n[ 1.0]  ? outer+0x20/0x1000 core.c:6\n"
		"                    inlined: inner core.c:4\n outer+0x90/0x1000 core.c:7");
}

static void what_does_not_match_stays_as_it_is(void **state)
{
	(void)state;
	assert_annotated("6.12.0 (a@b) #8 SMP tomorrow", "outer+0x90/0x1000\n", NULL);
	assert_annotated(HEADER,
			 "outer+0x90/0x1010\nouter+0x1600/0x1000\nouter+0x90/0x1000 [module]\n",
			 NULL);
	assert_annotated(HEADER, "other+0x1/0x2\nouter+0x\n$(touch x)+0x1/0x2\n", NULL);
	assert_annotated(HEADER, "? outer+0x1000/0x1000\n", NULL);
	assert_annotated(HEADER, "", NULL);
}

static void binutils_may_be_missing(void **state)
{
	char *path = format("%s", getenv("PATH"));

	(void)state;
	setenv("PATH", "absent", 1);
	assert_annotated(HEADER, "outer+0x90/0x1000\n", NULL);
	setenv("PATH", path, 1);
	free(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frames_get_lines_and_inlined_functions),
		cmocka_unit_test(what_does_not_match_stays_as_it_is),
		cmocka_unit_test(binutils_may_be_missing),
	};

	return cmocka_run_group_tests_name("annotate", tests, build_tree, remove_tree);
}
