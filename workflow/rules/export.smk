# From timestamps to files. Each clip is encoded once into work/clips/, and the exports link to it there.


rule cut:
    """Encodes the selected clips of a pack that have no file yet."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        orders=flow.shares("assign/{assign}/all.shares/{video}.parquet"),
        refetched=assigned("refetch/{assign}/{video}.json"),
    output:
        receipt=work("cut/{assign}/{video}.json"),
    log:
        logs("cut/{assign}/{video}.log"),
    benchmark:
        logs("cut/{assign}/{video}.tsv")
    priority: 10
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("cut")
    resources:
        **needs.site("cut"),
        gpu=needs.gpus("cut"),
        mem_mb=needs.memory("cut"),
        runtime=needs.minutes("cut"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
        is_read_again=frozen.is_read_again,
    script:
        "../scripts/cut.py"


rule recaption:
    """Captions the files that show much less than their clip."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        clips=upstream("score/{score}/{video}.parquet"),
        orders=flow.shares("assign/{assign}/all.shares/{video}.parquet"),
        cuts=assigned("cut/{assign}/{video}.json"),
        models=ancient(flow.models("recaption")),
    output:
        receipt=work("recaption/{assign}/{video}.json"),
    log:
        logs("recaption/{assign}/{video}.log"),
    benchmark:
        logs("recaption/{assign}/{video}.tsv")
    priority: 10
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("recaption")
    resources:
        **needs.site("recaption"),
        gpu=needs.gpus("recaption"),
        mem_mb=needs.memory("recaption"),
        runtime=needs.minutes("recaption"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/recaption.py"


rule export:
    """Lays an experiment's clips out in export/, in the formats that were asked for."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        clips=upstream("score/{score}/{video}.parquet"),
        selection=flow.tables("clips.parquet"),
        videos=flow.tables("videos.parquet"),
        summary=flow.tables("summary.json"),
        stamp=flow.stamps,
        assignment=upstream("assign/{assign_cuts}/all.json"),
        orders=upstream("assign/{assign_cuts}/all.shares"),
        cuts=assigned("cut/{assign_cuts}/{video}.json"),
        captions=assigned("recaption/{assign_cuts}/{video}.json"),
    output:
        receipt=work("export/{export}/all.json"),
    log:
        logs("export/{export}/all.log"),
    benchmark:
        logs("export/{export}/all.tsv")
    priority: 10
    conda:
        "../envs/programs.yaml"
    resources:
        **needs.site("export"),
        mem_mb=needs.memory("export"),
        runtime=needs.minutes("export"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/export.py"
