rule score:
    input:
        flow.inputs("score"),
    output:
        flow.output("score"),
        flow.output("score", "traces"),
    log:
        flow.log("score"),
    benchmark:
        flow.benchmark("score")
    priority: 3
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("score")
    resources:
        **flow.resources("score"),
    params:
        command=flow.command("score"),
    shell:
        "{params.command} > {log:q} 2>&1"
