#!/usr/bin/env python3
"""Checks the tools for draws on glmark2's scenes, against a replay that inspects nothing. It needs a display.

The history of random pixels must end in the picture. Neither a history nor an overlay may change what is rendered after
it. An edit that changes nothing must give the same picture, and leave the capture as it is.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

WIDTH, HEIGHT = 160, 120


def faults_in(history: list[dict[str, Any]], final: bytes) -> list[str]:
    faults = []
    if not history or bytes(round(value * 255) for value in history[-1]["after"]["color"][: len(final)]) != final:
        faults.append("the last value is not the picture's")
    faults += [f"event {entry['event']}: {entry['note']}" for entry in history if "note" in entry]
    for earlier, later in zip(history, history[1:], strict=False):
        if earlier["after"] != later["before"]:
            faults.append(f"something unlisted changed it before event {later['event']}")
        if not later["passed"] and later["before"]["color"] != later["after"]["color"]:
            faults.append(f"event {later['event']} was rejected but changed it")
    return faults


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def faults_of_editing(gpuscope: Path, file: Path, draw: str, swap: str) -> list[str]:
    before = file.read_bytes()
    sources = output_of(gpuscope, "edit", file, draw, "-o", file.parent / "sources").splitlines()
    for source in map(Path, sources):
        source.write_text(source.read_text() + "\n// The same.\n")
    outcome = json.loads(output_of(gpuscope, "edit", file, draw, *sources, "--at", swap, "--json"))
    faults: list[str] = outcome["notes"]
    if outcome["results"][0]["changed"]:
        faults.append("an edit that changes nothing changed the picture")
    return faults + ([] if file.read_bytes() == before else ["the capture was changed"])


def sweep(build: Path, program: str, scene: str, pixels: int, folder: Path) -> int:
    gpuscope, file, raw = build / "bin/gpuscope", folder / "scene.gscope", folder / "picture.raw"
    output_of(gpuscope, "capture", "-o", file, "--", program, "-s", f"{WIDTH}x{HEIGHT}", "-b", f"{scene}:nframes=2")
    events = json.loads(output_of(gpuscope, "events", file, "--json"))
    swaps, draws = ([str(event["id"]) for event in events if event["kind"] == kind] for kind in ("swap", "draw"))
    output_of(gpuscope, "export", file, swaps[-1], "window:color", "-o", raw)
    picture = raw.read_bytes()
    size = len(picture) // (WIDTH * HEIGHT)
    chance = random.Random(scene)
    wrong = fragments = 0
    for _ in range(pixels):
        # Most scenes are in the middle.
        x, y = int(chance.triangular(0, WIDTH)), int(chance.triangular(0, HEIGHT))
        history = json.loads(output_of(gpuscope, "history", file, swaps[-1], "--pixel", f"{x},{y}", "--json"))
        fragments += sum(len(entry["fragments"]) for entry in history if entry["kind"] == "draw")
        at = (y * WIDTH + x) * size
        if faults := faults_in(history, picture[at : at + size]):
            wrong += 1
            print(f"{scene}: pixel {x},{y}: {'; '.join(faults)}")
    traces = []
    if draws:
        draw = draws[len(draws) // 2 - 1]
        traces = output_of(build / "tests/inspection_traces", file, draw, swaps[-1]).splitlines()
        traces += faults_of_editing(gpuscope, file, draw, swaps[-1])
    verdict = "; ".join(traces) or ("inspecting leaves no trace" if draws else "it draws nothing")
    print(f"{scene}: {pixels - wrong} of {pixels} pixels agree, with {fragments} fragments; {verdict}", flush=True)
    return wrong + len(traces)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("scenes", nargs="*", help="by default all")
    parser.add_argument("--pixels", type=int, default=100)
    parser.add_argument("--program", default="glmark2", help="or glmark2-es2")
    arguments = parser.parse_args()
    listed = [line.split()[1] for line in output_of(arguments.program, "-l").splitlines() if line.startswith("[Scene]")]
    wrong = 0
    for scene in arguments.scenes or listed:
        with tempfile.TemporaryDirectory() as folder:
            wrong += sweep(arguments.build, arguments.program, scene, arguments.pixels, Path(folder))
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
