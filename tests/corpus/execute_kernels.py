#!/usr/bin/env python3
"""Runs piglit's OpenCL execution tests or GL compute tests on a virtual chip, and lists each failure with its cause.

Exit status: 0 when none fails, 1 when one does, 77 when piglit is not installed.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from capture_replay import GPUSCOPE, PIGLIT, Case, piglit_cases

TIME_LIMIT = 1200
PROVES_NOTHING = "pass without executing"


def has_compute_shader(case: Case) -> bool:
    return re.search(rb"^\[compute shader", (PIGLIT / case.command[1]).read_bytes(), flags=re.M) is not None


def cases_of(suite: str, seed: int) -> list[Case]:
    if suite == "cl":
        kinds = ("program@execute", "program@bitcoin")
        return [case for case in piglit_cases("cl", None, seed, []) if case.name.startswith(kinds)]
    options = ["-auto", "-fbo"]
    programs, shaders = piglit_cases("opengl", None, seed, options), piglit_cases("shader", None, seed, options)
    if suite == "gl":
        programs = [case for case in programs if case.name.startswith("spec@arb_compute_")]
        shaders = list(filter(has_compute_shader, shaders))
    for case in programs:
        # The profile names this program's file from the folder of tests.
        if case.command[0].endswith("/built-in-constants"):
            case.command[1] = f"tests/{case.command[1]}"
    cases = programs + shaders
    random.Random(seed).shuffle(cases)
    return cases


def outcome(run: list[str], case: Case) -> tuple[str, str]:
    command = ["timeout", str(TIME_LIMIT), *run, "--", *case.command]
    done = subprocess.run(command, cwd=PIGLIT, capture_output=True, text=True, errors="replace", check=False)
    output = done.stdout + done.stderr
    if lost := re.search(r"is lost: (.*)", output):
        return "lost", lost[1]
    if result := re.search(r'^PIGLIT: \{"result": "(\w+)"', output, flags=re.M):
        cause = re.search(r".*(?:error|Error at|Could not|Expect|Probe|Fail).*", output)
        return result[1], cause[0] if cause and result[1] != "pass" else ""
    return "crash", f"status {done.returncode}: {output.strip()[-200:]}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chip")
    parser.add_argument("--suite", choices=["cl", "gl", "gl-all"], default="cl", help="gl-all has the tests that draw")
    parser.add_argument("--gpuscope", default=str(GPUSCOPE))
    parser.add_argument("--count", type=int, help="the size of a random sample; all by default")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a regular expression for the names to run")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--results", type=Path, help="a file that keeps each result; tests in it are not run again")
    parser.add_argument("--retry", action="store_true", help="run the failures in that file again")
    parser.add_argument("--control", action="store_true", help="count apart what also passes with no shader executed")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if not PIGLIT.exists():
        return 77
    os.environ.update(PIGLIT_SOURCE_DIR=str(PIGLIT), PIGLIT_PLATFORM="surfaceless_egl")
    cases = [case for case in cases_of(arguments.suite, arguments.seed) if re.search(arguments.only, case.name)]
    run = [os.path.abspath(shutil.which(arguments.gpuscope) or arguments.gpuscope), "run", "--gpu", arguments.chip]
    good = {"pass", "skip", PROVES_NOTHING}

    with open(arguments.results or os.devnull, "a+", buffering=1) as log:
        log.seek(0)
        known = {name: (result, cause) for name, result, cause in map(json.loads, log)}

        def judge(case: Case) -> str:
            result, cause = known.get(case.name, ("", ""))
            if not result or (arguments.retry and result not in good):
                result, cause = outcome(run, case)
                if arguments.control and result == "pass" and outcome([*run, "--skip-draws"], case)[0] == "pass":
                    result = PROVES_NOTHING
                log.write(json.dumps([case.name, result, cause]) + "\n")
            if result not in good:
                print(f"{result}: {case.name}: {cause}", flush=True)
            return result

        with ThreadPoolExecutor(arguments.jobs) as pool:
            counts = Counter(pool.map(judge, cases[: arguments.count]))
    totals = ", ".join(f"{count} {result}" for result, count in counts.most_common())
    print(f"{arguments.chip}, {counts.total()} of {len(cases)}: {totals}")
    return 0 if counts["pass"] and set(counts) <= good else 1


if __name__ == "__main__":
    sys.exit(main())
