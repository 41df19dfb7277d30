/*
 * libpfm4's tables, on pages of their own. Actors unmap them: they are half of the image, and
 * every actor whose page faults are counted would fault them in.
 */
SECTIONS {
	.event_tables ALIGN(64K) : {
		event_tables_start = .;
		*libpfm.a:*(.rodata .rodata.* .data .data.*)
		. = ALIGN(64K);
		event_tables_end = .;
	}
	/* The heap begins up to 1 GB after the last section, and must not lie on WATCHED_ADDRESS. */
	.below_heap 0x10100000 : { LONG(0) }
} INSERT AFTER .bss;
