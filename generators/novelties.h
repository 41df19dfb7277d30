/* Tries what the kernel takes and perfidy has not heard of, beside events that are still judged. */
#pragma once

#include "generators/draft.h"

void add_novel_fields(struct draft *draft, struct op *open);
bool call_novel_ioctl(struct draft *draft);
/* Whether it is sure to leave alone the events that it does not name, and the guest alive. */
bool raw_ioctl_is_bearable(struct draft *draft, const struct op *op);
