rule sound:
    input:
        flow.inputs("sound"),
    output:
        flow.output("sound"),
    log:
        flow.log("sound"),
    benchmark:
        flow.benchmark("sound")
    priority: 7
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("sound")
    resources:
        **flow.resources("sound"),
    params:
        command=flow.command("sound"),
    shell:
        "{params.command} > {log:q} 2>&1"
