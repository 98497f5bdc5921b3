rule cut:
    input:
        flow.inputs("cut"),
    output:
        flow.output("cut"),
    log:
        flow.log("cut"),
    benchmark:
        flow.benchmark("cut")
    priority: 10
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("cut")
    resources:
        **flow.resources("cut"),
    params:
        command=flow.command("cut"),
    shell:
        "OPENBLAS_NUM_THREADS=1 {params.command} > {log:q} 2>&1"
