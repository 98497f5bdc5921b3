"""The real Snakemake, rules and scripts, in processes that are forked with the libraries already imported.

Starting Python anew for each job would make the hundreds of runs in the tests take several times as long.
"""

import json
import os
import runpy
import signal
import sys
import traceback

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Threads do not survive a fork.

import snakemake.cli
from snakemake.script import PythonScript

import reelsift.dedup.table
import reelsift.workflow.parameters
import reelsift.workflow.scheduling
import reelsift.workflow.script  # noqa: F401


def run_snakemake(arguments, directory, environment, log_file, jobs_file):
    """Appends each job's rule and wildcards to `jobs_file`."""
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
    with open(log_file, "a") as log:  # noqa: PTH123
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)

    def execute_script(script, file_name, edit=False):
        with open(jobs_file, "a") as jobs:  # noqa: PTH123
            print(json.dumps([script.rulename, dict(script.wildcards.items())]), file=jobs)
        if script.bench_record:
            script.bench_record.running_time = 0
        if not (child := os.fork()):
            os._exit(_run_script(file_name))
        if os.waitpid(child, 0)[1]:
            raise RuntimeError(f"the script of {script.rulename} failed")

    PythonScript.execute_script = execute_script
    sys.argv = ["snakemake", *arguments]
    snakemake.cli.main(arguments)


def _run_script(file_name):
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        runpy.run_path(file_name, run_name="__main__")
    except SystemExit as error:
        print(error, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0
