<version>
    <file>
        <physical_name>$program</physical_name>
        <main_program/>
    </file>$libraries
    <api_version>$api_version</api_version>
</version>
