# The steps that see all clips at once.


rule dedup:
    """Finds duplicates across the run, for all the experiments that compare clips in the same way."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        clips=upstream("score/{score}/{video}.parquet"),
        traces=upstream("score/{score}/{video}.traces"),
        rule_columns=flow.rule_columns,
        measure=upstream("measure/{measure}/{video}.json"),
        review=upstream("review/{review}/{video}.json"),
        embed=upstream("embed/{embed}/{video}.json"),
    output:
        removals=work("dedup/{dedup}/all.parquet"),
    log:
        logs("dedup/{dedup}/all.log"),
    benchmark:
        logs("dedup/{dedup}/all.tsv")
    priority: 7
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("dedup")
    resources:
        **needs.site("dedup"),
        gpu=needs.gpus("dedup"),
        mem_mb=needs.memory("dedup"),
        runtime=needs.minutes("dedup"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/dedup.py"


checkpoint assign:
    """Finds the packs that need a job next: refetch, sound and caption after dedup, and refetch, cut and recaption
    after select. Until it has run, a dry run cannot list those jobs.
    """
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        clips=upstream("score/{score}/{video}.parquet"),
        rule_columns=flow.rule_columns,
        removals=upstream("dedup/{dedup}/all.parquet"),
        selections=flow.tables("clips.parquet"),
        stamps=flow.stamps,
        models=ancient(flow.models("assign")),
    output:
        index=work("assign/{assign}/all.json"),
        shares=directory(work("assign/{assign}/all.shares")),
    log:
        logs("assign/{assign}/all.log"),
    benchmark:
        logs("assign/{assign}/all.tsv")
    priority: 8
    conda:
        "../envs/programs.yaml"
    resources:
        **needs.site("assign"),
        mem_mb=needs.memory("assign"),
        runtime=needs.minutes("assign"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/assign.py"


rule select:
    """Writes an experiment's tables. `update` keeps the old ones in place until the new ones are whole."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        clips=upstream("score/{score}/{video}.parquet"),
        rule_columns=flow.rule_columns,
        removals=upstream("dedup/{dedup}/all.parquet"),
        assignment=upstream("assign/{assign_captions}/all.json"),
        sound=assigned("sound/{assign_captions}/{video}.json"),
        caption=assigned("caption/{assign_captions}/{video}.json"),
    output:
        stamp=work("published/{experiment}stamp.json"),
        videos=update(flow.out("{experiment}videos.parquet")),
        shots=update(flow.out("{experiment}shots.parquet")),
        clips=update(flow.out("{experiment}clips.parquet")),
        selected_clips=update(flow.out("{experiment}selected_clips.csv")),
        review_required=update(flow.out("{experiment}review_required.csv")),
        failed_videos=update(flow.out("{experiment}failed_videos.csv")),
        unmatched_decisions=update(flow.out("{experiment}unmatched_decisions.csv")),
        summary=update(flow.out("{experiment}summary.json")),
    log:
        logs("select/{experiment}tables.log"),
    benchmark:
        logs("select/{experiment}tables.tsv")
    priority: 8
    conda:
        "../envs/programs.yaml"
    resources:
        **needs.site("select"),
        mem_mb=needs.memory("select"),
        runtime=needs.minutes("select"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
        facts=frozen.facts,
        stamp=frozen.stamp,
    script:
        "../scripts/select.py"
