/* Files built into the program. */
#pragma once

#include <stddef.h>

/*
 * At file scope, defines `const char name[]` as the file's bytes with a NUL after them. The path
 * is a string literal, relative to the repository's root. The Makefile tracks the dependency.
 */
#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n"                                                           \
		".balign 16\n" #name ":\n"                                                         \
		".incbin \"" path "\"\n" #name "_end:\n"                                           \
		".byte 0\n"                                                                        \
		".popsection");                                                                    \
	extern const char name[] __attribute__((visibility("hidden"))),                            \
		name##_end[] __attribute__((visibility("hidden")))

/* Without the NUL. */
#define EMBEDDED_SIZE(name) ((size_t)(name##_end - (name)))
