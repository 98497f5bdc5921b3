rule fetch:
    output:
        flow.output("fetch"),
    log:
        flow.log("fetch"),
    benchmark:
        flow.benchmark("fetch")
    priority: 4
    localrule: flow.downloads_on_submit_host
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("fetch")
    resources:
        **flow.resources("fetch"),
    params:
        command=flow.command("fetch"),
    shell:
        "{params.command} > {log:q} 2>&1"
