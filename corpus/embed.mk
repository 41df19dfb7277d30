# Builds the corpus into perfidy. Each program follows a form feed and a line with its path.

CORPUS_PROGRAMS := $(sort $(wildcard corpus/*/*.txt))
LANGUAGE += -DCORPUS_PATH='"$(BUILD)/objects/corpus"'

# A folder changes when a program leaves it.
$(BUILD)/objects/corpus: $(CORPUS_PROGRAMS) corpus $(wildcard corpus/*/.) corpus/embed.mk
	$(call step,PACK) awk 'FNR == 1 { printf "\f%s\n", substr(FILENAME, length("corpus/") + 1) } \
		{ gsub("\f", " "); print }' $(CORPUS_PROGRAMS) >$@

$(foreach kind,host test afl,$(call objects_of,$(kind),replay/builtin.c)): $(BUILD)/objects/corpus
