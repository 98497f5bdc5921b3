# The rules that ask models. Answers go to work/journals/ as they come, where no failed job can take them along,
# so each output is only a receipt.


rule fetch:
    """Downloads one model to the shared file system."""
    output:
        note=work("fetch/{fetch}/model.json"),
    log:
        logs("fetch/{fetch}.log"),
    benchmark:
        logs("fetch/{fetch}.tsv")
    priority: 4
    localrule: needs.transfers_on_submit_host
    conda:
        "../envs/programs.yaml"
    resources:
        **needs.site("fetch", transfers=True),
        mem_mb=needs.memory("fetch"),
        runtime=needs.minutes("fetch"),
    params:
        model=frozen.model,
        configuration=frozen.configuration,
    script:
        "../scripts/fetch.py"


rule measure:
    """Takes the optional measures of the stored frames."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        frames=upstream("split/{split}/{video}.frames"),
        clips=upstream("score/{score}/{video}.parquet"),
        rule_columns=flow.rule_columns,
        models=ancient(flow.models("measure")),
    output:
        receipt=work("measure/{measure}/{video}.json"),
    log:
        logs("measure/{measure}/{video}.log"),
    benchmark:
        logs("measure/{measure}/{video}.tsv")
    priority: 5
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("measure")
    resources:
        **needs.site("measure"),
        gpu=needs.gpus("measure"),
        mem_mb=needs.memory("measure"),
        runtime=needs.minutes("measure"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/measure.py"


rule review:
    """Has a model judge each clip that passes the rules."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        frames=upstream("split/{split}/{video}.frames"),
        clips=upstream("score/{score}/{video}.parquet"),
        rule_columns=flow.rule_columns,
        measure=upstream("measure/{measure}/{video}.json"),
        models=ancient(flow.models("review")),
    output:
        receipt=work("review/{review}/{video}.json"),
    log:
        logs("review/{review}/{video}.log"),
    benchmark:
        logs("review/{review}/{video}.tsv")
    priority: 5
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("review")
    resources:
        **needs.site("review"),
        gpu=needs.gpus("review"),
        mem_mb=needs.memory("review"),
        runtime=needs.minutes("review"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/review.py"


rule embed:
    """Embeds each clip that passes review."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        frames=upstream("split/{split}/{video}.frames"),
        clips=upstream("score/{score}/{video}.parquet"),
        rule_columns=flow.rule_columns,
        measure=upstream("measure/{measure}/{video}.json"),
        review=upstream("review/{review}/{video}.json"),
        models=ancient(flow.models("embed")),
    output:
        receipt=work("embed/{embed}/{video}.json"),
    log:
        logs("embed/{embed}/{video}.log"),
    benchmark:
        logs("embed/{embed}/{video}.tsv")
    priority: 6
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("embed")
    resources:
        **needs.site("embed"),
        gpu=needs.gpus("embed"),
        mem_mb=needs.memory("embed"),
        runtime=needs.minutes("embed"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/embed.py"


rule sound:
    """Takes the sound and the subtitles of the clips that dedup left."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        clips=upstream("score/{score}/{video}.parquet"),
        rule_columns=flow.rule_columns,
        removals=flow.shares("assign/{assign}/all.shares/{video}.parquet"),
        refetched=assigned("refetch/{assign}/{video}.json"),
    output:
        receipt=work("sound/{assign}/{video}.json"),
    log:
        logs("sound/{assign}/{video}.log"),
    benchmark:
        logs("sound/{assign}/{video}.tsv")
    priority: 7
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("sound")
    resources:
        **needs.site("sound"),
        mem_mb=needs.memory("sound"),
        runtime=needs.minutes("sound"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
        is_read_again=frozen.is_read_again,
    script:
        "../scripts/sound.py"


rule caption:
    """Captions the clips that dedup left, and takes the measures that need words or sound."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        frames=upstream("split/{split}/{video}.frames"),
        clips=upstream("score/{score}/{video}.parquet"),
        rule_columns=flow.rule_columns,
        removals=flow.shares("assign/{assign}/all.shares/{video}.parquet"),
        sound=assigned("sound/{assign}/{video}.json"),
        models=ancient(flow.models("caption")),
    output:
        receipt=work("caption/{assign}/{video}.json"),
    log:
        logs("caption/{assign}/{video}.log"),
    benchmark:
        logs("caption/{assign}/{video}.tsv")
    priority: 7
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("caption")
    resources:
        **needs.site("caption"),
        gpu=needs.gpus("caption"),
        mem_mb=needs.memory("caption"),
        runtime=needs.minutes("caption"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/caption.py"
