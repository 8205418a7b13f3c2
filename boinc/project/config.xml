<!-- What add_to_project.py adds to the project's file of this name. The scripts take their default
     arguments, since server 8.3.0 drops every keyword that follows a name. -->
<boinc>
    <daemons>
        <daemon>
            <cmd>script_validator --app starsift --init_script starsift-validate --compare_script starsift-validate</cmd>
            <output>starsift_validator.log</output>
            <pid_file>starsift_validator.pid</pid_file>
        </daemon>
        <daemon>
            <cmd>script_assimilator --app starsift --script starsift-assimilate</cmd>
            <output>starsift_assimilator.log</output>
            <pid_file>starsift_assimilator.pid</pid_file>
        </daemon>
    </daemons>
    <tasks>
        <task>
            <cmd>starsift-tidy</cmd>
            <period>24 hours</period>
            <output>starsift_tidy.log</output>
        </task>
    </tasks>
</boinc>
