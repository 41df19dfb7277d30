# make            build $(BUILD)/perfidy
# make ARCH=arm64 the same, able to run guests of the architecture that is not this machine's
# make fuzz       install what is missing, build, and fuzz; takes the variables below
# make check      the tests that need no guest
# make test       those, and the tests that boot guests; TEST_JOBS of them at once
# make test-long  the campaigns in tests/long/
# make fuzz-self  AFL++ on our own parsers; takes TIME, PARSERS, JOBS and OUT
# make bench      how fast it finds faults and runs programs; `make bench-full` tries every fault
# make install    takes PREFIX and DESTDIR; `make deb` builds a Debian package
# make lint       clang-format, clang-tidy, shellcheck and mypy; `make format` mends the first

BUILD ?= build
CFLAGS ?= -O2 -g

include kernel/releases

NATIVE := $(if $(filter aarch64,$(shell uname -m)),arm64,x86_64)
FOREIGN := $(filter-out $(NATIVE),x86_64 arm64)

# For `make fuzz`. They are set here so that only the command line changes them.
ARCH = $(NATIVE)
TIME = $(if $(PLANTED),10m,1m)
FAULT =
KERNEL =
SEED =
JOBS =
OUT =
PARSERS =

ifeq ($(filter-out 1,$(words $(ARCH)))$(filter-out x86_64 arm64,$(ARCH)),)
WANTS_FOREIGN := $(filter $(FOREIGN),$(ARCH))
else
$(error unknown ARCH "$(ARCH)": use x86_64 or arm64)
endif

FOREIGN_DEBIAN := $(subst x86_64,amd64,$(FOREIGN))
FOREIGN_CC := $(subst arm64,aarch64,$(FOREIGN))-linux-gnu-gcc
FOREIGN_LIBRARIES := $(shell scripts/static-libraries.sh --where $(FOREIGN_DEBIAN) 2>/dev/null)
HAS_FOREIGN_TOOLS := $(shell command -v $(FOREIGN_CC) >/dev/null && \
	[ -s '$(FOREIGN_LIBRARIES)/lib/libpfm.a' ] && echo yes)
FOREIGN_EXECUTOR := $(if $(WANTS_FOREIGN)$(HAS_FOREIGN_TOOLS),$(BUILD)/executor-$(FOREIGN))

MAKEFLAGS += --no-builtin-rules --no-print-directory
# The builds that these targets start use every core, unless the caller chose a number.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

LANGUAGE = -std=gnu11 -D_GNU_SOURCE -I. -DEXECUTOR_PATH='"$(BUILD)/executor"' \
	-DFOREIGN_EXECUTOR_PATH='"$(BUILD)/objects/foreign-executor"' \
	-DAFL_MUTATOR_PATH='"$(BUILD)/afl-mutator.so"' \
	$(foreach name,OLDEST DEFAULT NEWEST FAULT,-D$(name)_SERIES='"$($(name)_SERIES)"')
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wno-format-nonliteral -Wundef -Wvla -Wpointer-arith $(if $(WERROR),-Werror)
SANITIZE = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
AFL_CC = AFL_QUIET=1 afl-cc
GUEST_FLAGS = -O2 -g -fno-pie -ffunction-sections -fdata-sections
# Without debugging sections, since every boot unpacks the executor.
GUEST_LINK = -static -no-pie -Wl,--gc-sections,--strip-debug -T executor/tables.ld
GUEST_LIBRARIES = -lseccomp -lpfm -pthread
HOST_LIBRARIES = -ljansson -larchive -lelf -lz -lm -pthread

sources_in = $(wildcard $(addsuffix /*.c,$(1)) $(addsuffix /*/*.c,$(1)))
objects_of = $(patsubst %.c,$(BUILD)/objects/$(1)/%.o,$(2))
tests_in = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/$(1)/test_*.c)) \
	$(wildcard tests/$(1)/test_*.sh)

SHARED_SOURCES := $(call sources_in,base program)
# A library for afl-fuzz, and no part of perfidy.
AFL_MUTATOR := fuzzer/engines/afl_mutator.c
HOST_SOURCES := $(SHARED_SOURCES) \
	$(filter-out $(AFL_MUTATOR),$(call sources_in,model generators oracles vm replay fuzzer))
HARNESS_SOURCES := $(filter-out tests/fuzz/main.c,$(call sources_in,tests/fuzz))
TESTED_SOURCES := $(HARNESS_SOURCES) \
	$(filter-out fuzzer/cli/main.c,$(HOST_SOURCES)) $(call sources_in,tests/support)
# Without the executor, so that a harness which could start one does not link.
AFL_SOURCES := $(HARNESS_SOURCES) $(filter-out fuzzer/% generators/% vm/initramfs.c,$(HOST_SOURCES))
UNIT_TESTS := $(call tests_in,unit)
GUEST_TESTS := $(call tests_in,guest)
LONG_TESTS := $(call tests_in,long)

CODE_FOLDERS = base program model generators oracles executor vm replay fuzzer tests bench packaging
C_FILES = $(shell find $(wildcard $(CODE_FOLDERS)) -name '*.[ch]' -not -path 'tests/data/*')
SHELL_FILES = .ci/run $(shell find $(wildcard scripts kernel tests bench packaging examples upstream) -name '*.sh')

.PHONY: all fuzz fuzz-self bench bench-full check test test-long lint format clean
.DELETE_ON_ERROR:
.SECONDARY: $(call objects_of,test,$(wildcard tests/*/test_*.c))

all: $(BUILD)/perfidy

# $(call step,LABEL) begins a recipe with one short line. V=1 shows the commands instead.
step = @mkdir -p $(@D); $(if $(V),set -x,printf '  %-5s %s\n' $(1) $@);

# Only the assembler knows the files that EMBED() names. Its list also holds the source's bare
# name, so only paths are kept. Each gets an empty rule, in case the file is removed.
# $(call compile,FLAGS[,COMPILER])
define compile
	$(call step,CC) $(or $(2),$(CC) $(CPPFLAGS)) $(LANGUAGE) $(WARNINGS) $(1) -pipe -MMD -MP \
		$(if $(findstring clang,$(or $(2),$(CC))),-fno-integrated-as) -Wa,--MD,$@.list -c $< -o $@
	@tr ' ' '\n' <$@.list | sed -n '/:$$/d; s|.*/.*|$@: &\n&:|p' >>$(@:.o=.d); rm $@.list
endef

$(BUILD)/objects/host/%.o: %.c Makefile kernel/releases
	$(call compile,$(CFLAGS))

$(BUILD)/objects/guest/%.o: %.c Makefile kernel/releases
	$(call compile,$(GUEST_FLAGS))

$(BUILD)/objects/foreign/%.o: %.c Makefile kernel/releases | $(if $(HAS_FOREIGN_TOOLS),,foreign-tools)
	$(call compile,$(GUEST_FLAGS) -isystem '$(FOREIGN_LIBRARIES)/include',$(FOREIGN_CC))

$(BUILD)/objects/test/%.o: %.c Makefile kernel/releases
	$(call compile,$(SANITIZE))

# Only clang's own assembler takes this code, and it does not list the files that EMBED() names.
$(BUILD)/objects/afl/%.o: %.c Makefile kernel/releases
	$(call step,CC) $(AFL_CC) $(LANGUAGE) $(SANITIZE) -MMD -MP -c $< -o $@
$(call objects_of,afl,replay/emit/helpers.c): $(wildcard program/fragments/*)

$(call objects_of,host,vm/initramfs.c) $(call objects_of,test,vm/initramfs.c): \
	$(BUILD)/executor $(BUILD)/objects/foreign-executor

$(call objects_of,host,fuzzer/engines/afl.c) $(call objects_of,test,fuzzer/engines/afl.c): \
	$(BUILD)/afl-mutator.so

$(BUILD)/afl-mutator.so: $(AFL_MUTATOR) fuzzer/engines/afl_channel.h
	$(call step,LD) $(CC) $(LANGUAGE) $(WARNINGS) -O2 -fPIC -shared $< -o $@

$(BUILD)/objects/guest.a: $(call objects_of,guest,$(SHARED_SOURCES))
$(BUILD)/objects/foreign.a: $(call objects_of,foreign,$(SHARED_SOURCES))
$(BUILD)/objects/test.a: $(call objects_of,test,$(TESTED_SOURCES))
$(BUILD)/objects/afl.a: $(call objects_of,afl,$(AFL_SOURCES))
$(BUILD)/objects/%.a:
	$(call step,AR) rm -f $@; $(AR) qcs $@ $^

$(BUILD)/executor: $(call objects_of,guest,$(call sources_in,executor)) $(BUILD)/objects/guest.a \
		executor/tables.ld
	$(call step,LD) $(CC) $(GUEST_LINK) $(filter-out %.ld,$^) $(GUEST_LIBRARIES) -o $@

$(BUILD)/executor-$(FOREIGN): $(call objects_of,foreign,$(call sources_in,executor)) \
		$(BUILD)/objects/foreign.a executor/tables.ld
	$(call step,LD) $(FOREIGN_CC) $(GUEST_LINK) $(filter-out %.ld,$^) -L'$(FOREIGN_LIBRARIES)/lib' \
		$(GUEST_LIBRARIES) -o $@

# What perfidy carries: that executor, or nothing without the tools. Only a change touches it.
$(BUILD)/objects/foreign-executor: $(FOREIGN_EXECUTOR) always
	@mkdir -p $(@D); cmp -s $(or $(FOREIGN_EXECUTOR),/dev/null) $@ || \
		cat $(or $(FOREIGN_EXECUTOR),/dev/null) >$@

.PHONY: always foreign-tools
foreign-tools:
	@scripts/setup.sh cross
	@scripts/static-libraries.sh $(FOREIGN_DEBIAN) >/dev/null

$(BUILD)/perfidy: $(call objects_of,host,$(HOST_SOURCES))
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBRARIES) -o $@

$(BUILD)/tests/%: $(BUILD)/objects/test/tests/%.o $(BUILD)/objects/test.a
	$(call step,LD) $(CC) $(SANITIZE) $(LDFLAGS) $^ -lcmocka $(HOST_LIBRARIES) -o $@

$(BUILD)/harness: $(call objects_of,afl,tests/fuzz/main.c) $(BUILD)/objects/afl.a
	$(call step,LD) $(AFL_CC) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBRARIES) -o $@

$(BUILD)/bench/floor: $(call objects_of,guest,bench/floor.c bench/ordinary.c) $(BUILD)/objects/guest.a
	$(call step,LD) $(CC) -static -no-pie -Wl,--gc-sections,--strip-debug $^ -pthread -o $@

$(BUILD)/bench/speed: $(call objects_of,host,bench/ordinary.c)
$(addprefix $(BUILD)/bench/,speed freeze judging): $(BUILD)/bench/%: $(BUILD)/objects/host/bench/%.o \
		$(call objects_of,host,$(filter-out fuzzer/%,$(HOST_SOURCES)))
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBRARIES) -o $@

export PERFIDY_SOURCE = $(CURDIR)

option = $(if $(2),$(1) '$(2)')
PLANTED = $(filter-out none,$(FAULT))
FUZZ = $(strip $(BUILD)/perfidy fuzz --time '$(TIME)' $(call option,--kernel,$(KERNEL)) \
	$(if $(filter command line,$(origin ARCH)),--arch $(ARCH)) \
	$(call option,--fault,$(FAULT)) $(if $(PLANTED),--stop-on-finding) \
	$(call option,--seed,$(SEED)) $(call option,--jobs,$(JOBS)) $(call option,--out,$(OUT)))

fuzz:
	@scripts/setup.sh $(if $(WANTS_FOREIGN),cross,fuzz) $(if $(FAULT)$(filter fault debug,$(KERNEL)),kernel)
	@$(MAKE) $(PARALLEL) -s all
ifeq ($(PLANTED),)
	$(FUZZ)
else # With a planted fault, a finding is the success.
	@echo "$(FUZZ)"
	@$(FUZZ); case $$? in \
	1) printf '\nCaught. Read report.txt and repro.c in the folder that "new" names above.\n' ;; \
	0) printf '\nThe planted fault was not caught: try a longer TIME.\n' >&2; exit 1 ;; \
	*) exit 3 ;; \
	esac
endif

fuzz-self: TIME = 10m
fuzz-self:
	@scripts/setup.sh build afl
	@$(MAKE) $(PARALLEL) -s $(BUILD)/harness
	@tests/fuzz/run.sh $(BUILD)/harness '$(or $(OUT),$(BUILD)/fuzz-self)' '$(TIME)' \
		'$(or $(JOBS),$(shell nproc))' $(PARSERS)

bench bench-full: kernels
	@scripts/setup.sh afl
	@$(MAKE) $(PARALLEL) -s all $(addprefix $(BUILD)/bench/,speed floor judging)
	@PERFIDY_BUILD='$(abspath $(BUILD))' bench/run.sh $(if $(filter %-full,$@),full,quick) \
		'$(or $(OUT),$(BUILD)/$@-results)'

# $(call run_tests,TESTS,OTHER PREREQUISITES)
define run_tests
	@$(MAKE) $(PARALLEL) -s $(BUILD)/objects/test.a $(1) $(2)
	@PERFIDY_BUILD='$(abspath $(BUILD))' PERFIDY='$(abspath $(BUILD))/perfidy' tests/run.sh $(1)
endef

check:
	@scripts/setup.sh build test
	$(call run_tests,$(UNIT_TESTS),$(if $(filter %.sh,$(UNIT_TESTS)),all))

.PHONY: kernels
kernels: foreign-tools
	@scripts/setup.sh fuzz test kernel
	@scripts/stock-kernel.sh $(OLDEST_SERIES) >/dev/null
	@scripts/stock-kernel.sh $(DEFAULT_SERIES) >/dev/null
	@scripts/stock-kernel.sh $(OLDEST_SERIES) arm64 >/dev/null
	@scripts/stock-kernel.sh $(DEFAULT_SERIES) arm64 >/dev/null
	@kernel/build.sh >/dev/null

test: export TEST_JOBS ?= $(if $(filter 1,$(shell nproc)),1,2)
test: kernels
	$(call run_tests,$(UNIT_TESTS) $(GUEST_TESTS),all)

test-long: kernels
	@kernel/build.sh arm64 >/dev/null
	$(call run_tests,$(LONG_TESTS),all $(GUEST_TESTS))

lint:
	@scripts/setup.sh build test lint
	@$(MAKE) $(PARALLEL) --keep-going --output-sync lint-format lint-shell lint-python \
		$(addprefix lint-tidy/,$(filter %.c,$(C_FILES)))

.PHONY: lint-format lint-shell lint-python
lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@shellcheck --external-sources $(SHELL_FILES)

lint-python:
	@/usr/bin/mypy --strict --ignore-missing-imports --no-error-summary --cache-dir $(BUILD)/mypy kernel/mutants bench

# The flag keeps clang from counting aloud the warnings that it hides in system headers.
lint-tidy/%.c:
	@clang-tidy --quiet $*.c -- $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

include model/bugs.mk corpus/embed.mk packaging/install.mk
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
