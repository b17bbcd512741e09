#!/usr/bin/env python3
"""Times capture, listing and replay beside apitrace, and prints a Markdown table. Needs an X display.

Each figure is the median of several runs, with the tools taking turns. Times are from launch to exit unless a row
says otherwise; CPU is user and system time of all processes.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

BUILD = Path(__file__).resolve().parents[3] / "build"
GPUSCOPE = BUILD / "bin/gpuscope"
WORKLOADS = BUILD / "tests/capture_workloads"
OURS, THEIRS = Path("ours.gscope"), Path("theirs.trace")


def run(command, output=None, keep=True):
    if output:
        output.unlink(missing_ok=True)
    start = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE if keep else subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    text = process.stdout.read().decode() if keep else ""
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    assert status == 0, f"{command} ended with {status}"
    loop = re.search(r"^loop (\S+)", text, flags=re.M)
    size = output.stat().st_size / 1e6 if output else 0
    return {"wall": wall, "cpu": usage.ru_utime + usage.ru_stime, "loop": float(loop[1]) if loop else 0, "size": size}


def medians(runs, *jobs):
    rounds = [[run(*job) for job in jobs] for _ in range(runs)]
    return [
        SimpleNamespace(**{key: statistics.median(result[key] for result in results) for key in results[0]})
        for results in zip(*rounds, strict=True)
    ]


def captures(runs, program, api="egl"):
    """Natively, under gpuscope, and under apitrace."""
    peer = [(["apitrace", "trace", "--api", api, "-o", THEIRS, *program], THEIRS)] if api else []
    return medians(runs, (program,), ([GPUSCOPE, "capture", "-o", OURS, "--", *program], OURS), *peer)


def row(work, ours, theirs, unit):
    peer = f"{theirs:.3g} {unit} | {theirs / ours:.1f}x" if theirs else " | "
    print(f"| {work} | {ours:.3g} {unit} | {peer} |", flush=True)


def capture_rows(work, ours, theirs):
    row(f"{work}: time", ours.wall, theirs.wall, "s")
    row(f"{work}: CPU", ours.cpu, theirs.cpu, "s")
    row(f"{work}: file", ours.size, theirs.size, "MB")


def ask(*command):
    return json.loads(subprocess.run([GPUSCOPE, *command, "--json"], capture_output=True, check=True).stdout)


def calls(runs):
    count = 5_000_000
    native, ours, theirs = captures(runs, [WORKLOADS, "glCalls", str(count)])
    row(
        "Added to a cheap GL call",
        (ours.loop - native.loop) / count * 1e9,
        (theirs.loop - native.loop) / count * 1e9,
        "ns",
    )
    capture_rows("5M calls", ours, theirs)

    last = ask("info", OURS)["calls"] - 1
    draw = ask("sql", OURS, "SELECT max(id) AS id FROM events WHERE kind = 'draw'")[0]["id"]
    listing = subprocess.run(
        ["apitrace", "dump", f"--calls={count - 100}-", THEIRS], capture_output=True, text=True
    ).stdout
    their_last, their_draw = (
        re.findall(rf"^(\d+) {name}", listing, flags=re.M)[-1] for name in (r"\w+", "glDrawArrays")
    )
    for work, mine, peer in [
        ("Print the last of 5M calls", ["calls", OURS, "--from", str(last)], ["dump", f"--calls={their_last}"]),
        ("Print all 5M calls", ["calls", OURS], ["dump"]),
        ("Replay 5M calls", ["replay", OURS], ["replay", "-b"]),
        ("State at the last draw", ["show", OURS, str(draw), "state"], ["replay", "-b", "-D", their_draw]),
    ]:
        ours, theirs = medians(
            min(runs, 3), ([GPUSCOPE, *mine], None, False), (["apitrace", *peer, THEIRS], None, False)
        )
        row(work, ours.wall, theirs.wall, "s")
    opening(runs)


def seconds_until_idle(command):
    """From its launch until a program has used no CPU for half a second, not counting that."""
    start = busy = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        used = None
        while time.perf_counter() - busy < 0.5:
            time.sleep(0.01)
            now = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            if now != used:
                used, busy = now, time.perf_counter()
        process.kill()
    return busy - start


def opening(runs):
    theirs = statistics.median(seconds_until_idle(["qapitrace", THEIRS]) for _ in range(runs))
    reports = [subprocess.run([BUILD / "tests/gui_bench", OURS], capture_output=True).stdout for _ in range(runs)]
    figures = [map(int, re.findall(rb"\d+", report)) for report in reports]
    listed, filled, megabytes = (statistics.median(values) for values in zip(*figures, strict=True))
    row("Open them in the GUI: events on screen", listed / 1000, theirs, "s")
    row("Open them in the GUI: all panes filled", filled / 1000, theirs, "s")
    row("Open them in the GUI: memory", megabytes, 0, "MB")


def uploads(runs):
    native, ours, theirs = captures(runs, [WORKLOADS, "uploads", "256"])
    row("1 GiB of uploads: added time", ours.wall - native.wall, theirs.wall - native.wall, "s")
    capture_rows("1 GiB of uploads", ours, theirs)
    native, ours, theirs = captures(runs, [WORKLOADS, "pictures", "256"])
    row("1 GiB of uploads that compress: added time", ours.wall - native.wall, theirs.wall - native.wall, "s")
    capture_rows("1 GiB of uploads that compress", ours, theirs)
    _, ours, theirs = captures(runs, [WORKLOADS, "coherent", "256"])
    capture_rows("1 GiB through a coherent mapping", ours, theirs)


def opencl(runs):
    count = 1_500_000
    native, ours = captures(runs, [WORKLOADS, "clCalls", str(count)], None)
    row("Added to a cheap OpenCL call", (ours.loop - native.loop) / count * 1e9, 0, "ns")
    row("2,000 launches: file", captures(1, [WORKLOADS, "clLaunches", "2000"], None)[1].size, 0, "MB")


def memory(_):
    for count in (5, 50):
        OURS.unlink(missing_ok=True)
        # The shell outlives the program, and reports the peak of its parent, which is the recorder.
        script = f"{WORKLOADS} glCalls {count}000000; grep VmHWM /proc/$PPID/status"
        report = subprocess.run(
            [GPUSCOPE, "capture", "-o", OURS, "--", "sh", "-c", script], capture_output=True, text=True
        )
        row(f"Recorder's memory, {count}M calls", int(re.search(r"VmHWM:\s+(\d+)", report.stdout)[1]) / 1000, 0, "MB")


def glmark2(runs):
    scenes = [
        word
        for scene in ("build", "texture", "ideas", "buffer", "jellyfish")
        for word in ("-b", f"{scene}:nframes=200")
    ]
    native, ours, theirs = captures(min(runs, 3), ["glmark2", "-s", "400x300", *scenes], "gl")
    row("glmark2, 5 scenes of 200 frames: time with no tool", native.wall, 0, "s")
    capture_rows("The same, captured", ours, theirs)
    for scene in ("jellyfish", "ideas", "terrain"):
        run([GPUSCOPE, "capture", "-o", OURS, "--", "glmark2", "-b", f"{scene}:nframes=3"], OURS)
        first = ask("sql", OURS, "SELECT min(id) AS id FROM events WHERE frame = 2")[0]["id"]
        steps = subprocess.run(
            [BUILD / "tests/stepping_bench", OURS, str(first)], capture_output=True, check=True
        ).stdout.split()
        print(
            f"| Step to the next event of {scene} | median {float(steps[0]):g} ms, longest {float(steps[1]):g} ms | | |"
        )


def main():
    parts = {part.__name__: part for part in (calls, uploads, opencl, memory, glmark2)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    os.environ.setdefault("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd")
    print("| Work | gpuscope | apitrace | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in arguments.parts or parts:
            parts[name](arguments.runs)


if __name__ == "__main__":
    main()
