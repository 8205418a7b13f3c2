EXTRA_DIST += boinc/project/add_to_project.py boinc/project/package.py boinc/project/starsift_project.py
EXTRA_DIST += boinc/project/assimilate.py boinc/project/submit.py boinc/project/tidy.py
EXTRA_DIST += boinc/project/starsift-validate boinc/project/starsift.conf
EXTRA_DIST += boinc/project/config.xml boinc/project/plan_class_spec.xml
EXTRA_DIST += boinc/project/starsift_in boinc/project/starsift_out
