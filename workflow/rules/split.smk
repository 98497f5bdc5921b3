rule split:
    input:
        flow.inputs("split"),
    output:
        flow.output("split"),
        flow.output("split", "frames"),
    log:
        flow.log("split"),
    benchmark:
        flow.benchmark("split")
    priority: 2
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("split")
    resources:
        **flow.resources("split"),
    params:
        command=flow.command("split"),
    shell:
        "OPENBLAS_NUM_THREADS=1 {params.command} > {log:q} 2>&1"
