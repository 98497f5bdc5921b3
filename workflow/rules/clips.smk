# The one decode of each video, and the measures that every run takes.


rule split:
    """Finds shots and clips, and stores a few frames and the motion of each clip."""
    input:
        probed=upstream("ffprobe/{ffprobe}/{video}.json"),
    output:
        scans=work("split/{split}/{video}.parquet"),
        frames=work("split/{split}/{video}.frames"),
    log:
        logs("split/{split}/{video}.log"),
    benchmark:
        logs("split/{split}/{video}.tsv")
    priority: 2
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("split")
    resources:
        **needs.site("split"),
        gpu=needs.gpus("split"),
        mem_mb=needs.memory("split"),
        runtime=needs.minutes("split"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
        all_splits=frozen.all_splits,
        is_read_again=frozen.is_read_again,
    script:
        "../scripts/split.py"


rule score:
    """Measures exposure, sharpness, motion and framing from the stored frames."""
    input:
        scans=upstream("split/{split}/{video}.parquet"),
        frames=upstream("split/{split}/{video}.frames"),
    output:
        clips=work("score/{score}/{video}.parquet"),
        traces=work("score/{score}/{video}.traces"),
    log:
        logs("score/{score}/{video}.log"),
    benchmark:
        logs("score/{score}/{video}.tsv")
    priority: 3
    conda:
        "../envs/programs.yaml"
    resources:
        **needs.site("score"),
        mem_mb=needs.memory("score"),
        runtime=needs.minutes("score"),
    params:
        experiments=frozen.experiments,
    script:
        "../scripts/score.py"
