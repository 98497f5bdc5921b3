rule embed:
    input:
        flow.inputs("embed"),
        ancient(flow.model("embed")),
    output:
        flow.output("embed"),
    log:
        flow.log("embed"),
    benchmark:
        flow.benchmark("embed")
    priority: 6
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("embed")
    resources:
        **flow.resources("embed"),
    params:
        command=flow.command("embed"),
    shell:
        "{params.command} > {log:q} 2>&1"
