rule download:
    output:
        flow.output("download"),
    log:
        flow.log("download"),
    benchmark:
        flow.benchmark("download")
    priority: 0
    localrule: flow.downloads_on_submit_host
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("download")
    resources:
        **flow.resources("download"),
    params:
        command=flow.command("download"),
    shell:
        "{params.command} > {log:q} 2>&1"
