rule evaluate:
    input:
        flow.inputs("evaluate"),
    output:
        flow.output("evaluate"),
    log:
        flow.log("evaluate"),
    benchmark:
        flow.benchmark("evaluate")
    priority: 9
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("evaluate")
    resources:
        **flow.resources("evaluate"),
    params:
        command=flow.command("evaluate"),
    shell:
        "{params.command} > {log:q} 2>&1"
