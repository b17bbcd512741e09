#!/usr/bin/env python3
"""Times kernels on virtual chips beside Oclgrind, without and with their checks, and prints a Markdown table.

Both sides run the same launch on all processors, and must give the same checksum. The chips repeat it, to be timed.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BLAS = [sys.executable, Path(__file__).with_name("blas_workloads.py")]
REFERENCE = ROOT.parent / "shared/workloads/cl_kernels.cpp"


def measure(*command):
    text = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout
    return float(re.search(r"items_per_s=(\d+)", text)[1]), re.search(r"checksum=(\w+)", text)[1]


def compare(name, program, size, repeats, chips):
    for ours, theirs in [([], []), (["--check"], ["--data-races"])]:
        peer, expected = measure("oclgrind", *theirs, *program, name, size, 1)
        cells = []
        for chip in chips:
            run = [ROOT / "build/bin/gpuscope", "run", "--gpu", chip, *ours, "--"]
            rate, checksum = measure(*run, *program, name, size, repeats)
            assert checksum == expected, f"{name} on {chip} gave {checksum}, and on Oclgrind {expected}"
            cells.append(f"{rate:,.0f} ({rate / peer:.0f}x)")
        print(f"| {name} {size} | {' '.join(ours) or 'no'} | {peer:,.0f} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chips", nargs="*", default=["hawaii", "vega10"])
    chips = parser.parse_args().chips
    print(f"| Work-items a second | Checked | Oclgrind | {' | '.join(chips)} |\n|---|---|---|{'---|' * len(chips)}")
    if REFERENCE.exists():
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "cl_kernels")
            subprocess.run(["g++", "-O2", REFERENCE, "-o", program, "-lOpenCL"], check=True)
            for name, size, repeats in [("saxpy", 1 << 21, 50), ("matmul", 192, 30), ("hash", 1 << 17, 20)]:
                compare(name, [program], size, repeats, chips)
    else:
        print(f"skipped saxpy, matmul and hash: there is no {REFERENCE}", file=sys.stderr)
    compare("gemm", BLAS, 192, 40, chips)
    compare("gemv", BLAS, 1024, 100, chips)
    compare("dot", BLAS, 1024, 100, chips)


if __name__ == "__main__":
    main()
