rule recaption:
    input:
        flow.inputs("recaption"),
        ancient(flow.model("recaption")),
    output:
        flow.output("recaption"),
    log:
        flow.log("recaption"),
    benchmark:
        flow.benchmark("recaption")
    priority: 10
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("recaption")
    resources:
        **flow.resources("recaption"),
    params:
        command=flow.command("recaption"),
    shell:
        "{params.command} > {log:q} 2>&1"
