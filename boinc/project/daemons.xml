<daemons>
    <daemon>
        <cmd>script_validator --app starsift --init_script "starsift-validate files" --compare_script "starsift-validate files files2"</cmd>
        <output>starsift_validator.log</output>
        <pid_file>starsift_validator.pid</pid_file>
    </daemon>
    <daemon>
        <cmd>script_assimilator --app starsift --script "starsift-assimilate wu_name files"</cmd>
        <output>starsift_assimilator.log</output>
        <pid_file>starsift_assimilator.pid</pid_file>
    </daemon>
</daemons>
