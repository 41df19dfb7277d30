#include "fuzzer/profile/profile.h"

#include <string.h>

#include "fuzzer/profile/cache.h"
#include "fuzzer/profile/promised.h"
#include "program/release.h"

enum {
	MOST_NEW_CRASHES = 3, /* by then the kernel has failed, and each costs a guest */
};

static bool says(const struct features *features, int bug, enum evidence evidence)
{
	return features_say(features, known_bugs[bug]->name, evidence);
}

static void note(struct features *features, int bug, enum evidence evidence)
{
	features_note_bug(features, known_bugs[bug]->name, evidence);
}

/* Where no witness has told, as for an erratic bug, its release does. */
void kernel_profile_compare(struct features *features, const struct features *baseline)
{
	for_each_bug(bug) {
		if (says(baseline, bug, EVIDENCE_SHOWN))
			note(features, bug, EVIDENCE_IN_BASELINE);
		else if (says(baseline, bug, EVIDENCE_NOT_SHOWN) ||
			 kernel_should_lack(baseline, NULL, bug))
			note(features, bug, EVIDENCE_NOT_IN_BASELINE);
	}
}

bool kernel_should_lack(const struct features *kernel, const struct features *baseline, int bug)
{
	struct features bare = *kernel;

	memset((void *)bare.evidence, 0, sizeof(bare.evidence));
	if (baseline)
		kernel_profile_compare(&bare, baseline);
	return should_lack(&bare, known_bugs[bug]);
}

void kernel_profile_accept(struct features *features, const struct expected *known)
{
	uint64_t waived = known->features;

	for_each_bug(bug) {
		if (!known->bugs.has[bug])
			continue;
		note(features, bug, EVIDENCE_ACCEPTED);
		waived |= known_bugs[bug]->withholds;
	}
	/* In a stored trace too, a broken feature is then only a missing one. */
	features->offered &= ~(features->broken & waived);
	features->broken &= ~waived;
}

void kernel_profile_inherit(struct features *features, const struct features *stored)
{
	features->evidence[EVIDENCE_NOT_IN_BASELINE] = stored->evidence[EVIDENCE_NOT_IN_BASELINE];
}

static void note_testimony(struct features *features, int bug, enum testimony testimony)
{
	if (testimony == TESTIMONY_SHOWN)
		note(features, bug, EVIDENCE_SHOWN);
	else if (testimony == TESTIMONY_NOT_SHOWN && !known_bugs[bug]->is_erratic)
		note(features, bug, EVIDENCE_NOT_SHOWN);
}

static bool is_worth_hearing(const struct features *features, struct profiling how, int bug,
			     enum testimony recalled)
{
	const struct known_bug *record = known_bugs[bug];
	bool would_be_finding = how.findings && should_lack(features, record);

	if (how.only_recalls || record->withholds || (record->is_erratic && !would_be_finding) ||
	    (record->is_harmful && !how.is_compared && !would_be_finding))
		return false;
	return recalled == TESTIMONY_NONE || (recalled == TESTIMONY_SHOWN && would_be_finding);
}

static void hear_all(struct hearing *hearing, struct profiling how, struct testimonies *recalled)
{
	const struct features *features = session_features(hearing->session);
	struct testimonies lasting = *recalled;

	/* The harmful ones come last, so that the others need no second guest. */
	for (int harmful = 0; harmful < 2; harmful++) {
		for_each_bug(bug) {
			unsigned failures = hearing->new_failures;

			if (known_bugs[bug]->is_harmful != harmful ||
			    hearing->new_crashes >= MOST_NEW_CRASHES || hearing->has_hung ||
			    !is_worth_hearing(features, how, bug, recalled->of[bug]))
				continue;
			recalled->of[bug] = hear_witnesses(hearing, bug,
							   kernel_should_lack(features, NULL, bug));
			/* A witness that is a finding has to be run by the next campaign too. */
			lasting.of[bug] = hearing->new_failures == failures ? recalled->of[bug]
									    : TESTIMONY_NONE;
		}
	}
	if (!how.only_recalls)
		testimonies_remember(&lasting);
}

bool kernel_profile_complete(struct session *session, struct profiling how, struct error *error)
{
	const struct target *target = session_target(session);
	struct features *features = session_profile(session);
	struct hearing hearing = { .session = session, .findings = how.findings, .error = error };

	if (how.known)
		kernel_profile_accept(features, how.known);
	if (how.baseline)
		kernel_profile_compare(features, how.baseline);
	if (target->is_host)
		return true;

	struct testimonies testimonies = testimonies_recall(target);
	hear_all(&hearing, how, &testimonies);
	for_each_bug(bug)
		note_testimony(features, bug, testimonies.of[bug]);
	features_note_withholders(features);
	if (how.is_baseline)
		kernel_profile_compare(features, features);
	features_hold_to_promises(features, target, how.baseline,
				  how.known ? how.known->features : 0);
	for_each_bit(feature, how.findings ? features->broken : 0)
		hear_feature(&hearing, (enum feature)feature);
	for (size_t i = 0; how.findings && i < how.findings->count; i++)
		how.findings->items[i].recording.features = *features;
	if (hearing.new_failures && !how.findings) /* it must not break what the user runs */
		session_retire_guest(session);
	return !hearing.has_given_up;
}

static bool series_had(const struct features *features, const struct known_bug *bug)
{
	for (const char *at = bug->releases.has; at; at = strchr(at + 1, ' '))
		if (release_same_series(release_parse(at), release_of(features)))
			return true;
	return false;
}

enum bug_change kernel_profile_change(const struct features *kernel, int bug)
{
	bool lacked = should_lack(kernel, known_bugs[bug]);

	if (says(kernel, bug, EVIDENCE_SHOWN))
		return lacked && !says(kernel, bug, EVIDENCE_ACCEPTED) ? CHANGE_BACK
								       : CHANGE_ALREADY_THERE;
	if (!says(kernel, bug, EVIDENCE_NOT_SHOWN))
		return CHANGE_NOT_CHECKED;
	if (says(kernel, bug, EVIDENCE_IN_BASELINE) ||
	    (!lacked && series_had(kernel, known_bugs[bug])))
		return CHANGE_FIXED;
	return CHANGE_NONE;
}
