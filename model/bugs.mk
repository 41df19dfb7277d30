# Lists the known bugs for model/bug.h: model/bugs/some-name.c defines `some_name`.

KNOWN_BUGS := $(subst -,_,$(basename $(notdir $(sort $(wildcard model/bugs/*.c)))))
BUG_LIST := \#define KNOWN_BUGS(X) $(foreach bug,$(KNOWN_BUGS),X($(bug)))
BUG_LIST_PATH := $(BUILD)/objects/known_bugs.h
LANGUAGE += -DBUG_LIST_PATH='"$(BUG_LIST_PATH)"'

# Every compiler and linter needs it, and only a change touches it.
ifneq ($(BUG_LIST),$(file <$(BUG_LIST_PATH)))
$(shell mkdir -p $(dir $(BUG_LIST_PATH)))
$(file >$(BUG_LIST_PATH),$(BUG_LIST))
endif
