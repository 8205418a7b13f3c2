# One program for each unit test file: check_PROGRAMS += tests/FOLDER/NAME_test
