# tests/fuzz/run builds these, with clang. A new target needs no line here.
FUZZ_LIBS = libvalidator.a librecordings.a $(SEARCH_LIBS) $(JANSSON_LIBS) $(ARCHIVE_LIBS)

%_fuzz: $(srcdir)/tests/fuzz/%_fuzz.c $(filter %.a,$(FUZZ_LIBS))
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o $@ $< $(FUZZ_LIBS)
