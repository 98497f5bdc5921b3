rule review:
    input:
        flow.inputs("review"),
        ancient(flow.model("review")),
    output:
        flow.output("review"),
    log:
        flow.log("review"),
    benchmark:
        flow.benchmark("review")
    priority: 5
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("review")
    resources:
        **flow.resources("review"),
    params:
        command=flow.command("review"),
    shell:
        "{params.command} > {log:q} 2>&1"
