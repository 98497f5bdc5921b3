rule refetch:
    input:
        flow.inputs("refetch"),
    output:
        flow.output("refetch"),
    log:
        flow.log("refetch"),
    benchmark:
        flow.benchmark("refetch")
    priority: 6
    localrule: flow.downloads_on_submit_host
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("refetch")
    resources:
        **flow.resources("refetch"),
    params:
        command=flow.command("refetch"),
    shell:
        "{params.command} > {log:q} 2>&1"
