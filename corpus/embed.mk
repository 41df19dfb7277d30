# Builds the corpus into perfidy.
