check_PROGRAMS += tests/workunits/result_test
check_PROGRAMS += tests/workunits/workunit_test
