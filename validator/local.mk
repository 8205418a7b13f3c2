noinst_LIBRARIES += libvalidator.a
libvalidator_a_SOURCES =
libvalidator_a_SOURCES += validator/audit.c validator/audit.h
libvalidator_a_SOURCES += validator/claim.c validator/claim.h
libvalidator_a_SOURCES += validator/claim_check.c validator/claim_check.h
libvalidator_a_SOURCES += validator/compare.c validator/compare.h
libvalidator_a_SOURCES += validator/omissions.c validator/omissions.h
libvalidator_a_SOURCES += validator/plausible.c validator/plausible.h
libvalidator_a_SOURCES += validator/result_file.h
libvalidator_a_SOURCES += validator/rules.c validator/rules.h
libvalidator_a_SOURCES += validator/signal_index.c validator/signal_index.h
libvalidator_a_SOURCES += validator/track_audit.c validator/track_audit.h
libvalidator_a_SOURCES += validator/uploads.c validator/uploads.h

bin_PROGRAMS += starsift-validator
starsift_validator_SOURCES = validator/validator_main.c
starsift_validator_LDADD = libvalidator.a $(SEARCH_LIBS)

if WITH_ASSIMILATOR
libvalidator_a_SOURCES += validator/database.c validator/database.h validator/schema.c
libvalidator_a_SOURCES += validator/store.c validator/store.h
libvalidator_a_SOURCES += validator/stored.c validator/stored.h

bin_PROGRAMS += starsift-assimilator
starsift_assimilator_SOURCES = validator/assimilator_main.c
starsift_assimilator_LDADD = libvalidator.a $(FORMAT_LIBS) $(SQLITE_LIBS)
endif

EXTRA_DIST += validator/benchmark.py
