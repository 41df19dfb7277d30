/* SPDX-License-Identifier: GPL-2.0 */
/* What the lines of a planted fault or a trial fix may use. Installed as <linux/planted.h>. */
#ifndef _LINUX_PLANTED_H
#define _LINUX_PLANTED_H

#include <linux/compiler.h>
#include <linux/types.h>

enum planted_fault {
#define PLANTED(symbol, name) PLANTED_##symbol,
#include <linux/planted_list.h>
#undef PLANTED
	PLANTED_FAULTS
};

extern bool planted_faults[PLANTED_FAULTS];

#define planted_is_on(fault) unlikely(READ_ONCE(planted_faults[fault]))

enum planted_fix {
#define PLANTED(symbol, name) FIX_##symbol,
#include <linux/planted_fixes.h>
#undef PLANTED
	PLANTED_FIXES
};

extern bool planted_fixes[PLANTED_FIXES];

#define planted_fix_is_on(fix) unlikely(READ_ONCE(planted_fixes[fix]))

/*
 * One word for each event, zero at first, for a fault that has to remember
 * something. Only PMUs with address filters use this field, and no guest has
 * one; a field of our own would recompile most of the kernel.
 */
#define planted_note(event) ((event)->hw.addr_filters_gen)

/* Sleeps, deaf to every signal, until faults or "none" are selected again. */
void planted_hang(void);

/* Remembers the calling process, unless one is remembered already, until a fault is selected. */
void planted_remember_process(void);
bool planted_process_has_gone(void);

#endif
