/* What dmesg, journalctl, syslog, netconsole and people put before the kernel's own words. */
#pragma once

#include "base/text.h"

/* Appends the line without those, but with its caller id, and a line end. Or nothing, if blank. */
void klog_add_without_prefixes(struct text *out, const char *line);
