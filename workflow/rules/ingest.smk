# From addresses to probed files. A job takes one pack of videos.


rule download:
    """Brings a pack's remote sources within the disk budget. Local files are only checked."""
    output:
        videos=work("download/{download}/{video}.json"),
    log:
        logs("download/{download}/{video}.log"),
    benchmark:
        logs("download/{download}/{video}.tsv")
    priority: 0
    localrule: needs.transfers_on_submit_host
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("download")
    resources:
        **needs.site("download", transfers=True),
        mem_mb=needs.memory("download"),
        runtime=needs.minutes("download"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
        pack_file=frozen.pack_file,
    script:
        "../scripts/download.py"


rule ffprobe:
    """Reads each video's header."""
    input:
        videos=upstream("download/{download}/{video}.json"),
    output:
        probed=work("ffprobe/{ffprobe}/{video}.json"),
    log:
        logs("ffprobe/{ffprobe}/{video}.log"),
    benchmark:
        logs("ffprobe/{ffprobe}/{video}.tsv")
    priority: 1
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("ffprobe")
    resources:
        **needs.site("ffprobe"),
        mem_mb=needs.memory("ffprobe"),
        runtime=needs.minutes("ffprobe"),
    params:
        experiments=frozen.experiments,
        rosters=frozen.rosters,
    script:
        "../scripts/ffprobe.py"


rule refetch:
    """Brings back the remote sources that sound or cut has to open."""
    input:
        wanted=flow.shares("assign/{assign}/all.shares/{video}.json"),
    output:
        videos=work("refetch/{assign}/{video}.json"),
    log:
        logs("refetch/{assign}/{video}.log"),
    benchmark:
        logs("refetch/{assign}/{video}.tsv")
    priority: 6
    localrule: needs.transfers_on_submit_host
    conda:
        "../envs/programs.yaml"
    threads: needs.threads("refetch")
    resources:
        **needs.site("refetch", transfers=True),
        mem_mb=needs.memory("refetch"),
        runtime=needs.minutes("refetch"),
    params:
        experiments=frozen.experiments,
    script:
        "../scripts/refetch.py"
