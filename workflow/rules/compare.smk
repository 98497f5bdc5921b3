rule compare:
    input:
        flow.all_tables,
        flow.evaluations,
    output:
        [report(path, category="Comparison") for path in flow.comparison],
    log:
        flow.log("compare", "pages"),
    benchmark:
        flow.benchmark("compare", "pages")
    priority: 9
    conda:
        "../envs/programs.yaml"
    resources:
        **flow.resources("compare"),
    params:
        command=flow.command("compare"),
        evaluation=flow.evaluation_settings,
    shell:
        "{params.command} > {log:q} 2>&1"
