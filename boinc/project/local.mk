EXTRA_DIST += boinc/project/add_to_project.py boinc/project/submit.py
EXTRA_DIST += boinc/project/daemons.xml boinc/project/plan_class_spec.xml boinc/project/version.xml
EXTRA_DIST += boinc/project/starsift-assimilate boinc/project/starsift-validate boinc/project/starsift.conf
EXTRA_DIST += boinc/project/starsift_in boinc/project/starsift_out
