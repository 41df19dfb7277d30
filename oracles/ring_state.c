/* The parts of a sample that follow its values: the state of the task when it was hit. */
#include "oracles/ring_content.h"
#include "program/fragments/access.h"

enum {
	MOST_CONTEXTS = 3, /* the kernel's mark, and the user's or a deferred one with its cookie */
	IP_REGISTER = 8,   /* of x86 */
	RAW_PID = 8,	   /* in a trace entry, after the part's own size */
	RAW_ARGUMENT = 20,
};

struct part {
	const struct fact *fact;
	struct checker *out;
	const struct sample_part *is;
	struct premises is_there; /* the parts before it are as long as they were */
	const struct op *cause;	  /* NULL if unknown */
	const struct op *framed; /* the cause, if it is an `access` that was hit within its frame */
};

static void claim(const struct part *part, int offset, size_t size, const char *name,
		  enum relation relation, struct sum bound)
{
	claim_that(part->out, &part->is_there,
		   just(field_of(part->fact, part->is->offset + offset, size, name)), relation,
		   bound, complaint_about(part->fact, name));
}

static void claim_word(const struct part *part, int nth, const char *name, struct sum due)
{
	claim(part, 8 * nth, 8, name, IS_EQUAL, due);
}

static struct sum known(const struct part *part, const char *name)
{
	return just(yielded(part->fact, part->cause, name));
}

static bool is_compat(const struct part *part)
{
	return part->framed && part->framed->arg[ACCESS_BY] == ACCESS_COMPAT;
}

static void check_kernel_chain(struct part part)
{
	premises_add(&part.is_there, field_of(part.fact, 0, 0, "mode"), IS_EQUAL,
		     PERF_RECORD_MISC_KERNEL);
	claim(&part, 0, 8, "callchain_nr", IS_AT_LEAST, constant(2));
	claim_word(&part, 1, "callchain_context", constant((int64_t)PERF_CONTEXT_KERNEL));
	claim(&part, 16, 8, "callchain_ip", IS_AT_MOST, constant((int64_t)PERF_CONTEXT_MAX));
}

static void check_callchain(const struct part *part)
{
	const struct event *event = part->fact->event;
	const struct perf_attr *attr = &event->attr;
	struct value ip = sampled(part->fact, PERF_SAMPLE_IP, 8, "ip");
	bool is_of_user = is_user_hit(part->fact);
	int64_t depth = (int64_t)event->max_stack;

	if (attr->exclude_callchain_user && (is_of_user || attr->exclude_callchain_kernel)) {
		claim_word(part, 0, "callchain_nr", constant(0));
		return;
	}
	if (is_host(part->fact->model->features) || !depth)
		return;
	claim(part, 0, 8, "callchain_nr", IS_AT_MOST, constant(depth + MOST_CONTEXTS));
	if (!is_of_user && !attr->exclude_callchain_kernel && !attr->exclude_kernel)
		check_kernel_chain(*part);
	if (!is_of_user || attr->defer_callchain)
		return;
	claim(part, 0, 8, "callchain_nr", part->framed ? IS_EQUAL : IS_AT_LEAST,
	      constant(part->framed ? 1 + MIN(depth, 2) : 2));
	claim_word(part, 1, "callchain_context", constant((int64_t)PERF_CONTEXT_USER));
	if (part->framed || value_exists(ip))
		claim_word(part, 2, "callchain_ip", part->framed ? known(part, "ip") : just(ip));
	if (part->framed && depth > 1)
		claim_word(part, 3, "callchain_caller", constant(MARK));
}

static void check_raw(const struct part *part)
{
	const struct event *event = part->fact->event;

	if (part->cause && part->cause->kind == OP_BPF_OUTPUT) {
		claim(part, 0, 4, "raw_size", IS_EQUAL, constant(12));
		claim(part, 4, 8, "raw_data", IS_EQUAL, constant(part->cause->arg[ARG_VALUE]));
	} else if (part->cause && source_is_tracing(event->source)) {
		claim(part, RAW_PID, 4, "raw_pid", IS_EQUAL,
		      just(value_of(VALUE_TID, (size_t)part->fact->record->actor)));
		if (strcmp(event->open.name, CALL_ENTRY_TRACEPOINT) == 0)
			claim(part, RAW_ARGUMENT, 4, "raw_argument", IS_EQUAL,
			      constant(part->cause->arg[WORK_OBJECT]));
	} else if (!source_is_tracing(event->source) && event->source != SOURCE_BPF_OUTPUT &&
		   !event->encoding) {
		claim_word(part, 0, "raw_size", constant(4)); /* and four zeroes */
	}
}

static void check_registers(const struct part *part, uint64_t mask)
{
	static const char *const holds[IP_REGISTER + 1] = { "ip", [5] = "address", "frame",
							    "frame" };
	struct value ip = sampled(part->fact, PERF_SAMPLE_IP, 8, "ip");
	bool is_x86 = !is_arm64(part->fact->model->features);
	int nth = 0;

	if (!is_user_hit(part->fact))
		return;
	claim_word(part, nth, "regs_abi",
		   constant(is_compat(part) ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64));
	for_each_bit(number, mask) {
		nth++;
		if (part->framed && number < IP_REGISTER && (number == 1 || holds[number]))
			claim_word(part, nth, "register",
				   number == 1 ? constant(MARK) : known(part, holds[number]));
		else if (number == IP_REGISTER && is_x86 && (part->framed || value_exists(ip)))
			claim_word(part, nth, "ip_register",
				   part->framed ? known(part, "ip") : just(ip));
	}
}

static void check_stack(const struct part *part)
{
	int size = (int)part->fact->event->attr.sample_stack_user, frame = is_compat(part) ? 8 : 16;

	/* A longer one is cut to what a record holds. */
	if (!is_user_hit(part->fact) || size > UINT16_MAX / 2)
		return;
	claim_word(part, 0, "stack_size", constant(size));
	if (size)
		claim(part, 8 + size, 8, "stack_dyn_size", IS_AT_MOST, constant(size));
	if (!part->framed || size < frame)
		return;
	claim(part, 8 + size, 8, "stack_dyn_size", IS_AT_LEAST, constant(frame));
	claim(part, 8 + frame / 2, (size_t)frame / 2, "stack_word", IS_EQUAL, constant(MARK));
}

/* A page fault is counted before there is a page, and a minor one after. */
static bool has_no_page(const struct event *event)
{
	return event->source == SOURCE_PAGE_FAULTS || source_is_tracing(event->source);
}

static void check_physical_address(struct part *part)
{
	if (!part->cause)
		return;
	if (has_no_page(part->fact->event)) {
		claim_word(part, 0, "phys_addr", constant(0));
	} else if (is_user_hit(part->fact)) {
		claim(part, 0, 8, "phys_addr", IS_UNEQUAL, constant(0));
		if (!part->framed)
			return;
		premises_add(&part->is_there, yielded(part->fact, part->cause, "physical"),
			     IS_UNEQUAL, 0);
		claim_word(part, 0, "phys_addr", known(part, "physical"));
		part->is_there.count--;
	}
}

/* arm64 may map several pages of a file as one. */
static void check_page_size(const struct part *part, const char *name, bool has_page)
{
	const struct features *features = part->fact->model->features;

	claim(part, 0, 8, name, has_page && is_arm64(features) ? IS_AT_LEAST : IS_EQUAL,
	      constant(has_page ? (int64_t)features->page_size : 0));
}

/* Only a make_cgroup tells a cgroup's id. */
static void check_cgroup(const struct part *part)
{
	for (const struct op *op = op_of(part->fact);
	     part->cause && op-- > part->fact->model->program->items;) {
		if (op->kind == OP_MAKE_CGROUP && op->arg[0] == part->fact->record->burst->cgroup) {
			claim_word(part, 0, "cgroup", just(yielded(part->fact, op, "parent")));
			return;
		}
	}
}

static void check_part(struct part *part)
{
	const struct event *event = part->fact->event;
	const int64_t unknown_source = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) |
				       PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) |
				       PERF_MEM_S(TLB, NA);
	struct sum source = just(field_of(part->fact, part->is->offset, 4, "data_src"));

	switch (part->is->bit) {
	case PERF_SAMPLE_CALLCHAIN:
		check_callchain(part);
		break;
	case PERF_SAMPLE_RAW:
		check_raw(part);
		break;
	case PERF_SAMPLE_REGS_USER:
		check_registers(part, event->attr.sample_regs_user);
		break;
	case PERF_SAMPLE_REGS_INTR:
		check_registers(part, event->attr.sample_regs_intr);
		break;
	case PERF_SAMPLE_STACK_USER:
		check_stack(part);
		break;
	case PERF_SAMPLE_PHYS_ADDR:
		check_physical_address(part);
		break;
	case PERF_SAMPLE_CGROUP:
		check_cgroup(part);
		break;
	case PERF_SAMPLE_DATA_PAGE_SIZE:
		if (part->cause && (has_no_page(event) || is_user_hit(part->fact)))
			check_page_size(part, "data_page_size", !has_no_page(event));
		break;
	case PERF_SAMPLE_CODE_PAGE_SIZE:
		if (is_user_hit(part->fact))
			check_page_size(part, "code_page_size", true);
		break;
	case PERF_SAMPLE_DATA_SRC: /* later kernels say so in more fields, above these */
		if (!event->encoding)
			claim_that(part->out, &part->is_there, source, IS_EQUAL,
				   constant(unknown_source),
				   complaint_about(part->fact, "data_src"));
		break;
	default: /* only hardware knows a weight or a transaction, or has AUX data */
		if (!event->encoding)
			claim_word(part, 0, "word of no meaning here", constant(0));
	}
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct sample_layout *layout = &fact->record->layout;
	const struct op *cause = cause_of(fact);
	struct part part = { .fact = fact, .out = out, .cause = cause };

	if (cause && cause->kind == OP_ACCESS && !watches_code(fact->event))
		part.framed = cause;
	for (part.is = layout->items; part.is < layout->items + layout->count; part.is++) {
		check_part(&part);
		if (part.is->length != NONE)
			premises_add(
				&part.is_there,
				field_of(fact, part.is->offset, (size_t)part.is->size, "length"),
				IS_EQUAL, part.is->length);
	}
	if (layout->end && part.is_there.count)
		claim_within(out, &part.is_there, just(field_named(fact, "size")),
			     (struct range){ layout->end, layout->end + fact->event->spare_bytes },
			     "the sample's size is not that of its parts");
}

const struct oracle ring_state = {
	.about = { .name = "ring.state",
		   .promise =
			   "a sample's callchain, raw data, registers, stack, physical address, page sizes and cgroup are those of the task that was hit",
		   .source = "perf_event_open(2), PERF_RECORD_SAMPLE" },
	.on = { [FACT_RECORD] = check },
};
