rule report:
    input:
        flow.all_tables,
    output:
        [report(path, category=category, labels={"page": page}) for path, category, page in flow.pages],
        flow.resolved_configs,
    log:
        flow.log("report", "pages"),
    benchmark:
        flow.benchmark("report", "pages")
    priority: 9
    conda:
        "../envs/programs.yaml"
    resources:
        **flow.resources("report"),
    params:
        command=flow.command("report"),
        evaluation=flow.evaluation_settings,
    shell:
        "{params.command} > {log:q} 2>&1"
