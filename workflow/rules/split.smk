# Videos run side by side, so BLAS threads would only spin. Huge pages save a twentieth of the decode.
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
        "OPENBLAS_NUM_THREADS=1 GLIBC_TUNABLES=glibc.malloc.hugetlb=1 {params.command} > {log:q} 2>&1"
