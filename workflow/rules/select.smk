rule select:
    input:
        flow.inputs("select"),
    output:
        flow.tables(),
    log:
        flow.log("select", "{experiment}tables"),
    benchmark:
        flow.benchmark("select", "{experiment}tables")
    priority: 8
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("select")
    resources:
        **flow.resources("select"),
    params:
        command=flow.command("select"),
        settings=flow.select_settings,
    shell:
        "{params.command} > {log:q} 2>&1"
