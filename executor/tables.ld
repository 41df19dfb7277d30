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
} INSERT AFTER .bss;
