#!/usr/bin/env python3
"""Checks the history of random pixels of glmark2's scenes against a replay that inspects nothing. Needs a display."""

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
    for earlier, later in zip(history, history[1:], strict=False):
        if earlier["after"] != later["before"]:
            faults.append(f"something unlisted changed it before event {later['event']}")
        if not later["passed"] and later["before"]["color"] != later["after"]["color"]:
            faults.append(f"event {later['event']} was rejected but changed it")
    return faults


def sweep(gpuscope: str, program: str, scene: str, pixels: int, folder: Path) -> int:
    def run(*words: str) -> str:
        return subprocess.run([gpuscope, *words], capture_output=True, text=True, check=True).stdout

    file, raw = str(folder / "scene.gscope"), folder / "picture.raw"
    run("capture", "-o", file, "--", program, "-s", f"{WIDTH}x{HEIGHT}", "-b", f"{scene}:nframes=2")
    swap = str([event["id"] for event in json.loads(run("events", file, "--json")) if event["kind"] == "swap"][-1])
    run("export", file, swap, "window:color", "-o", str(raw))
    picture = raw.read_bytes()
    size = len(picture) // (WIDTH * HEIGHT)
    chance = random.Random(scene)
    wrong = fragments = 0
    for _ in range(pixels):
        # Most scenes are in the middle.
        x, y = int(chance.triangular(0, WIDTH)), int(chance.triangular(0, HEIGHT))
        history = json.loads(run("history", file, swap, "--pixel", f"{x},{y}", "--json"))
        fragments += sum(len(entry["fragments"]) for entry in history if entry["kind"] == "draw")
        at = (y * WIDTH + x) * size
        if faults := faults_in(history, picture[at : at + size]):
            wrong += 1
            print(f"{scene}: pixel {x},{y}: {'; '.join(faults)}")
    print(f"{scene}: {pixels - wrong} of {pixels} pixels agree, with {fragments} fragments", flush=True)
    return wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpuscope", help="the executable")
    parser.add_argument("scenes", nargs="+")
    parser.add_argument("--pixels", type=int, default=100)
    parser.add_argument("--program", default="glmark2")
    arguments = parser.parse_args()
    wrong = 0
    for scene in arguments.scenes:
        with tempfile.TemporaryDirectory() as folder:
            wrong += sweep(arguments.gpuscope, arguments.program, scene, arguments.pixels, Path(folder))
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
