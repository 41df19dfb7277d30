#include "replay/finding/setup.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#include "vm/boot.h"
#include "vm/kernel_config.h"
#include "vm/qemu_program.h"

/* Those that change what perf does, or what the kernel can notice. */
static const char *const telling_options[] = {
	"SMP",
	"HZ",
	"NO_HZ_IDLE",
	"NO_HZ_FULL",
	"HIGH_RES_TIMERS",
	"PREEMPT_NONE",
	"PREEMPT_VOLUNTARY",
	"PREEMPT",
	"PREEMPT_LAZY",
	"PREEMPT_RT",
	"PREEMPT_DYNAMIC",
	"HOTPLUG_CPU",
	"PERF_EVENTS",
	"HW_PERF_EVENTS",
	"DEBUG_PERF_USE_VMALLOC",
	"CGROUP_PERF",
	"EVENT_TRACING",
	"KPROBE_EVENTS",
	"UPROBE_EVENTS",
	"BPF_EVENTS",
	"KCOV",
	"KASAN",
	"KCSAN",
	"UBSAN",
	"PROVE_LOCKING",
	"DEBUG_ATOMIC_SLEEP",
	"FAULT_INJECTION",
};

struct setup {
	char *image;
	struct text config, config_origin, emulator;
};

static void ask_emulator(const struct target *target, struct text *out)
{
	struct error ignored;
	const struct arch *arch = arch_named(target->arch, &ignored);

	if (!arch)
		return;

	const struct emulator *emulator = emulator_for(target->qemu, arch);
	const char *version = strstr(emulator->version ?: "", " version ");

	version = version ? version + strlen(" version") : "";
	text_add(out, "%s%.*s, ", arch->qemu, (int)strcspn(version, "\n"), version);
	if (guests_use_kvm(arch))
		text_add(out, "under KVM (-machine %s -cpu %s)", arch->kvm_machine, arch->kvm_cpu);
	else
		text_add(out, "emulated (-accel %s -machine %s -cpu %s)", emulator_accel(emulator),
			 arch->emulated_machine, arch->emulated_cpu);
}

/* A finding is saved several times, so each kernel is looked into once. */
static struct setup setup_of(const struct finding *finding, const struct target *target)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static VECTOR(struct setup) known;
	struct setup setup = { 0 };

	pthread_mutex_lock(&lock);
	for_each(earlier, &known)
		if (strcmp(earlier->image, target->image) == 0)
			setup = *earlier;
	if (!setup.image) {
		setup.image = format("%s", target->image);
		kernel_config_find(target, finding->best.recording.features.release, &setup.config,
				   &setup.config_origin);
		if (!target->is_host)
			ask_emulator(target, &setup.emulator);
		*vector_add(&known) = setup;
	}
	pthread_mutex_unlock(&lock);
	return setup;
}

void finding_add_config(const struct finding *finding, const struct target *target,
			struct text *out)
{
	struct setup setup = setup_of(finding, target);

	text_add_bytes(out, text_string(&setup.config), setup.config.length);
}

static json_t *telling_part(const char *config)
{
	struct text value = { 0 };

	for_each_in_array(option, telling_options) {
		AUTO_FREE char *start = format("\nCONFIG_%s=", *option);
		const char *line = strstr(config, start);

		if (line) {
			line += strlen("\nCONFIG_");
			text_add(&value, "%s%.*s", value.length ? " " : "",
				 (int)strcspn(line, "\r\n"), line);
		}
	}
	return field_text(&value);
}

/* The rest of the console's first line that has these words. */
static json_t *said_after(const struct finding *finding, const char *words)
{
	const char *found = strstr(text_string(finding_console(finding)), words);
	struct text rest = { 0 };

	if (found)
		text_add_bytes(&rest, found + strlen(words),
			       strcspn(found, "\r\n") - strlen(words));
	return field_text(&rest);
}

void finding_put_setup(const struct finding *finding, const struct target *target, json_t *details)
{
	struct setup setup = setup_of(finding, target);
	const struct features *features = &finding->best.recording.features;
	struct text machine = { 0 };

	text_add(&machine, "%s, %" PRIu64 " CPUs, %s",
		 target->is_host ? "the host itself" : text_string(&setup.emulator), features->cpus,
		 offers(features, FEATURE_COUNTERS) ? "with a PMU" : "no PMU");
	field_put(details, "build", said_after(finding, "] Linux version "));
	field_put(details, "config", telling_part(text_string(&setup.config)));
	field_put(details, "config_origin",
		  field_string(setup.config.length ? setup.config_origin.data : NULL));
	field_put(details, "machine", field_text(&machine));
	field_put(details, "cmdline", said_after(finding, "] Kernel command line: "));
}
