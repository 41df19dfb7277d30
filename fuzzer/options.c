#include "fuzzer/options.h"

struct target_options options_other_target(const struct options *options)
{
	const struct target_options *given = &options->other;
	struct target_options other = options->target;

	other.kernel = given->kernel ?: other.kernel;
	other.arch = given->arch ?: other.arch;
	other.append = given->append ?: other.append;
	/* A planted fault belongs to its kernel. */
	other.fault = given->fault || given->kernel ? given->fault : other.fault;
	return other;
}
