#!/usr/bin/env python3
"""Times every command on a capture and on one ten times as long, and prints a Markdown table. Needs an X display.

The programs are glmark2's refract and terrain scenes, and CLBlast's GEMM. Each time is the least of three runs, from
launch to exit; CPU and memory include the workers that were waited for.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
GPUSCOPE = ROOT / "build/bin/gpuscope"
SECTIONS = "state packets registers descriptors constants source nir isa usage"
FOR_BOTH = [
    "capture --gpu polaris10 -o {out}.gscope -- {program}",
    "replay {file} --verify",
    "info {file}",
    "calls {file}",
    "events {file}",
    "sql {file} 'SELECT count(*) FROM calls'",
    *(f"show {{file}} {{event}} {section}" for section in SECTIONS.split()),
    "messages {file}",
    "timings {file} --repeat 1",
    "check {file}",
    "decode packets {file}",
    "diff {file} {file}",
    "diff {file} {file} --shaders",
    "open {file} --event {event} --screenshot {out}.png",
]
FOR_GL = [
    "show {file} {event} texture",
    "show {file} {event} mesh",
    "history {file} {event} --pixel 160,120",
    "export {file} {event} color -o {out}.png",
    "cut {file} --frames 2 -o {out}.gscope",
]
FOR_CL = ["cut {file} --event {event} -o {out}.c", "debug {file} {event} -e profile"]
SMALL = [
    "--help",
    "chips",
    "plugins",
    "tile address --gpu navi21 --size 4096x4096 --mode 64KB_R_X --at 100,200",
    f"analyze {ROOT}/examples/shaders/indexing.frag --gpu hawaii",
    "doctor",
]


def glmark2(scale):
    return f"glmark2 -s 320x240 -b refract:nframes={3 * scale} -b terrain:nframes={3 * scale}"


def gemm(scale):
    return f"{sys.executable} {ROOT}/tests/bench/executor/blas_workloads.py gemm 128 {20 * scale}"


def once(command):
    for path in Path().glob("out.*"):
        path.unlink()
    start = time.perf_counter()
    process = subprocess.Popen([GPUSCOPE, *shlex.split(command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), f"gpuscope {command} failed"
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def cell(command, runs):
    wall, cpu, memory = min(once(command) for _ in range(runs))
    return f"{wall * 1000:,.0f} ms, {cpu * 1000:,.0f} of CPU, {memory:.0f} MB"


def prepare(name, program, kind):
    subprocess.run(
        [GPUSCOPE, "capture", "--gpu", "polaris10", "-o", name, "--", *shlex.split(program)], capture_output=True
    ).check_returncode()
    events = json.loads(subprocess.run([GPUSCOPE, "events", name, "--json"], capture_output=True).stdout)
    event = max(each["id"] for each in events if each["kind"] == kind)
    return {"file": name, "event": event, "program": program, "out": "out"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    print("| Command | Short capture | Ten times as long |\n|---|---|---|")
    for command in SMALL:
        print(f"| `{command.replace(f'{ROOT}/', '')}` | {cell(command, runs)} | |", flush=True)
    for program, kind, own in [(glmark2, "draw", FOR_GL), (gemm, "dispatch", FOR_CL)]:
        inputs = [prepare(f"{program.__name__}{scale}.gscope", program(scale), kind) for scale in (1, 10)]
        for command in FOR_BOTH + own:
            name = " ".join(word for word in command.split("{out}")[0].split() if "{" not in word and word != "-o")
            cells = [cell(command.format(**each), runs) for each in inputs]
            print(f"| {program.__name__}: `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
