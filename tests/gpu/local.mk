if WITH_BENCH
endif
