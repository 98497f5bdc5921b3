rule export:
    input:
        flow.inputs("export"),
    output:
        flow.output("export"),
    log:
        flow.log("export"),
    benchmark:
        flow.benchmark("export")
    priority: 11
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("export")
    resources:
        **flow.resources("export"),
    params:
        command=flow.command("export"),
    shell:
        "OPENBLAS_NUM_THREADS=1 {params.command} > {log:q} 2>&1"
