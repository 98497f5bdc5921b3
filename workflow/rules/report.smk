rule report:
    input:
        flow.all_tables,
    output:
        flow.reports,
    log:
        flow.log("report", "pages"),
    benchmark:
        flow.benchmark("report", "pages")
    priority: 9
    localrule: True
    conda:
        "../envs/programs.yaml"
    params:
        command=flow.command("report"),
    shell:
        "{params.command} > {log:q} 2>&1"
