rule caption:
    input:
        flow.inputs("caption"),
        ancient(flow.model("caption")),
    output:
        flow.output("caption"),
    log:
        flow.log("caption"),
    benchmark:
        flow.benchmark("caption")
    priority: 7
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("caption")
    resources:
        **flow.resources("caption"),
    params:
        command=flow.command("caption"),
    shell:
        "{params.command} > {log:q} 2>&1"
