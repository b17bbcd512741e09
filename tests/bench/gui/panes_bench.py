#!/usr/bin/env python3
"""Times every pane of the GUI on a capture and on one ten times as long, as a Markdown table. Needs an X display.

The captures are those of the commands' benchmark, opened at their last draw or launch. Each time is until the pane is
filled, and the least of three runs. In brackets: the CPU time of the interface's thread, and its longest piece.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "commands"))
from commands_bench import ROOT, gemm, glmark2, prepare


def cells(capture, runs):
    command = [ROOT / "build/tests/gui_bench", capture["file"], str(capture["event"])]
    best = {}
    for _ in range(runs):
        for line in subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines():
            name, cell = line.split(": ")
            best[name] = min(cell, best.get(name, cell), key=lambda text: int(text.split()[0]))
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    print("| Pane | Short capture | Ten times as long |\n|---|---|---|")
    for program, kind in [(glmark2, "draw"), (gemm, "dispatch")]:
        name = program.__name__
        short, long = (cells(prepare(f"{name}{scale}.gscope", program(scale), kind), runs) for scale in (1, 10))
        for pane in short | long:
            print(f"| {name}: {pane} | {short.get(pane, 'empty')} | {long.get(pane, 'empty')} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
