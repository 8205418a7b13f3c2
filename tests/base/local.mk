check_PROGRAMS += tests/base/files_test
check_PROGRAMS += tests/base/text_test
check_PROGRAMS += tests/base/system_test
