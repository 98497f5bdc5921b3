rule ffprobe:
    input:
        flow.inputs("ffprobe"),
    output:
        flow.output("ffprobe"),
    log:
        flow.log("ffprobe"),
    benchmark:
        flow.benchmark("ffprobe")
    priority: 1
    conda:
        "../envs/programs.yaml"
    threads: flow.threads("ffprobe")
    resources:
        **flow.resources("ffprobe"),
    params:
        command=flow.command("ffprobe"),
    shell:
        "{params.command} > {log:q} 2>&1"
