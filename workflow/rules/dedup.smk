rule dedup:
    input:
        flow.inputs("dedup"),
    output:
        flow.output("dedup"),
    log:
        flow.log("dedup"),
    benchmark:
        flow.benchmark("dedup")
    priority: 7
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("dedup")
    resources:
        **flow.resources("dedup"),
    params:
        command=flow.command("dedup"),
    shell:
        "OPENBLAS_NUM_THREADS=1 {params.command} > {log:q} 2>&1"
