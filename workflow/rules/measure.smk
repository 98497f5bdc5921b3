rule measure:
    input:
        flow.inputs("measure"),
        ancient(flow.model("measure")),
    output:
        flow.output("measure"),
    log:
        flow.log("measure"),
    benchmark:
        flow.benchmark("measure")
    priority: 5
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("measure")
    resources:
        **flow.resources("measure"),
    params:
        command=flow.command("measure"),
    shell:
        "{params.command} > {log:q} 2>&1"
