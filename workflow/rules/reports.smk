# The pages, and the comparison of experiments.


rule report:
    """Writes each experiment's pages and its resolved configuration."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        frames=upstream("split/{split}/{video}.frames"),
        clips=upstream("score/{score}/{video}.parquet"),
        summary=flow.tables("summary.json"),
        videos=flow.tables("videos.parquet"),
        shots=flow.tables("shots.parquet"),
        selection=flow.tables("clips.parquet"),
        stamps=flow.stamps,
    output:
        pages=[report(path, category=category, labels={"page": page}) for path, category, page in flow.pages],
        resolved=flow.of_each_experiment("resolved_config.yaml"),
    log:
        logs("report/pages.log"),
    benchmark:
        logs("report/pages.tsv")
    priority: 9
    conda:
        "../envs/programs.yaml"
    resources:
        **needs.site("report"),
        mem_mb=needs.memory("report"),
        runtime=needs.minutes("report"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
        configuration=frozen.configuration,
        decisions_on_other_videos=frozen.decisions_on_other_videos,
    script:
        "../scripts/report.py"


rule evaluate:
    """Runs the user's own command on an experiment's results."""
    input:
        summary=flow.tables("summary.json"),
        stamp=flow.stamps,
        export=upstream("export/{export}/all.json"),
    output:
        metrics=work("evaluate/{evaluate}/all.json"),
    log:
        logs("evaluate/{evaluate}/all.log"),
    benchmark:
        logs("evaluate/{evaluate}/all.tsv")
    priority: 9
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("evaluate")
    resources:
        **needs.site("evaluate"),
        gpu=needs.gpus("evaluate"),
        mem_mb=needs.memory("evaluate"),
        runtime=needs.minutes("evaluate"),
    params:
        experiments=frozen.experiments,
    script:
        "../scripts/evaluate.py"


rule compare:
    """Sets the experiments side by side."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        frames=upstream("split/{split}/{video}.frames"),
        clips=upstream("score/{score}/{video}.parquet"),
        summary=flow.tables("summary.json"),
        videos=flow.tables("videos.parquet"),
        selection=flow.tables("clips.parquet"),
        stamps=flow.stamps,
        metrics=upstream("evaluate/{evaluate}/all.json"),
    output:
        page=report(flow.out("reports/comparison.html"), category="Comparison"),
        csv=report(flow.out("comparison.csv"), category="Comparison"),
        latex=report(flow.out("comparison.tex"), category="Comparison"),
    log:
        logs("compare/pages.log"),
    benchmark:
        logs("compare/pages.tsv")
    priority: 9
    conda:
        "../envs/programs.yaml"
    resources:
        **needs.site("compare"),
        mem_mb=needs.memory("compare"),
        runtime=needs.minutes("compare"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/compare.py"
