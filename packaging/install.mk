# The manual page, the bash completion and the tables in docs/; make install, make uninstall and make deb.

PREFIX ?= /usr/local
DESTDIR ?=

# Empty unless this folder is a checkout itself. Without the option, git would rewrite its index.
git_says = $(if $(wildcard .git),$(shell git --no-optional-locks $(1) 2>/dev/null))
COMMIT = $(call git_says,rev-parse --short=12 HEAD)
REVISION = $(or $(COMMIT),unknown)$(if $(call git_says,status --porcelain -uno),-modified)
SOURCE_TIME = $(or $(SOURCE_DATE_EPOCH),$(call git_says,log -1 --format=%ct),$(shell date -r Makefile +%s))

# Only a change touches it.
$(BUILD)/objects/revision: always
	@mkdir -p $(@D); now='$(REVISION)'; [ "$$(cat $@ 2>/dev/null)" = "$$now" ] || echo "$$now" >$@

$(call objects_of,host,fuzzer/cli/main.c): $(BUILD)/objects/revision
$(call objects_of,host,fuzzer/cli/main.c): private LANGUAGE += \
	-DREVISION="\"$$(cat $(BUILD)/objects/revision)\""

$(BUILD)/objects/describe: \
		$(call objects_of,host,packaging/describe.c $(filter-out fuzzer/cli/main.c,$(HOST_SOURCES)))
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBRARIES) -o $@

DESCRIPTIONS = $(BUILD)/perfidy.1 $(BUILD)/perfidy.bash
PAGES := $(addprefix $(BUILD)/,$(shell grep -l '^<!-- make docs: ' docs/*.md))
FAULT_FILES := $(sort $(wildcard kernel/faults/*.fault))
all: $(DESCRIPTIONS) $(PAGES)

$(BUILD)/perfidy.1: packaging/perfidy.1.in
$(BUILD)/perfidy.bash: packaging/completion.sh
$(PAGES): $(BUILD)/%: %
$(DESCRIPTIONS) $(PAGES): $(BUILD)/objects/describe kernel/faults $(FAULT_FILES)
	$(call step,GEN) $< "$$(date -u -d @$(SOURCE_TIME) +%F)" \
		$$(grep '^breaks' $(FAULT_FILES) | sed -E 's|.*/(.*).fault:breaks (\S*).*|\1 \2|') \
		<$(filter packaging/% docs/%,$^) >$@

.PHONY: docs findings
docs findings: $(PAGES)
	cp $^ docs

# After sudo, a build would leave root's files here, and lose the second executor, since its
# libraries are in the builder's cache. So another user's build is installed as it is.
BUILDER := $(shell stat -L -c %u $(firstword $(wildcard $(BUILD)/perfidy) .))
IS_BUILDER := $(filter $(BUILDER),$(shell id -u))

.PHONY: install uninstall deb
# Through the environment, a path may hold any character.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: $(if $(IS_BUILDER),all)
	@packaging/install.sh install $(BUILD)
ifeq ($(IS_BUILDER),)
	@$(MAKE) -q $(addprefix -o $(BUILD)/objects/,foreign-executor revision) \
		$(BUILD)/perfidy $(DESCRIPTIONS) || \
		echo 'Warning: the sources are newer than that build. Run make, and install again.' >&2
endif

uninstall:
	@packaging/install.sh uninstall

# A build of its own, with Debian's flags: hardened, and the same in any folder.
deb:
	@scripts/setup.sh build deb
	@! command -v $(FOREIGN_CC) >/dev/null || \
		scripts/static-libraries.sh $(FOREIGN_DEBIAN) >/dev/null
	@export SOURCE_DATE_EPOCH=$(SOURCE_TIME) DEB_BUILD_MAINT_OPTIONS=hardening=+all; \
		eval "$$(dpkg-buildflags --export=sh)" && \
		$(MAKE) $(PARALLEL) BUILD=$(BUILD)/deb all && \
		packaging/deb.sh $(BUILD)/deb $(BUILD)
