CFLAGS += -Wall -Wextra -pthread

ifneq ($(wildcard ../lib.mk),)
CFLAGS += $(KHDR_INCLUDES)
include ../lib.mk
else
# Outside a kernel tree, this stands in for tools/testing/selftests/lib.mk.
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
CFLAGS += $(USERCFLAGS)
LDFLAGS += $(USERLDFLAGS)

all: $(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED)

run_tests: all
	@./run_tests.sh $(TEST_GEN_PROGS)

clean:
	$(RM) $(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED)

.PHONY: all run_tests clean
endif
