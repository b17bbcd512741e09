#!/usr/bin/env python3
"""Runs piglit's OpenCL execution tests on a virtual chip, and lists each that does not pass with its cause.

A test that passes is run again with its dispatches skipped. If it still passes it proves nothing, and is counted apart.
Exit status: 0 when none fails, 1 when one does, 77 when piglit is not installed.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from capture_replay import PIGLIT, Case, piglit_cases

TIME_LIMIT = 120


def outcome(run: list[str], case: Case) -> tuple[str, str]:
    command = ["timeout", str(TIME_LIMIT), *run, "--", *case.command]
    done = subprocess.run(command, cwd=PIGLIT, capture_output=True, text=True, errors="replace", check=False)
    output = done.stdout + done.stderr
    if lost := re.search(r"is lost: (.*)", output):
        return "lost", lost[1]
    if result := re.search(r'^PIGLIT: \{"result": "(\w+)"', output, flags=re.M):
        cause = re.search(r".*(?:error|Error at|Could not|Expecting).*", output)
        return result[1], cause[0] if cause else ""
    return "crash", f"status {done.returncode}: {output.strip()[-200:]}"


def judge(run: list[str], case: Case) -> str:
    result, cause = outcome(run, case)
    if result == "pass" and outcome([*run, "--skip-draws"], case)[0] == "pass":
        return "pass without executing"
    if result not in ("pass", "skip"):
        print(f"{result}: {case.command[1]}: {cause}", flush=True)
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chip")
    parser.add_argument("--gpuscope", default="gpuscope")
    parser.add_argument("--count", type=int, help="the size of a random sample; all by default")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    if not PIGLIT.exists():
        return 77
    cases = [case for case in piglit_cases("cl", None, arguments.seed, []) if case.name.startswith("program@execute")]
    run = [os.path.abspath(shutil.which(arguments.gpuscope) or arguments.gpuscope), "run", "--gpu", arguments.chip]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        counts = Counter(pool.map(lambda case: judge(run, case), cases[: arguments.count]))
    print(
        f"{arguments.chip}, {counts.total()} of {len(cases)}:", ", ".join(f"{n} {k}" for k, n in counts.most_common())
    )
    return 0 if counts["pass"] and set(counts) <= {"pass", "skip", "pass without executing"} else 1


if __name__ == "__main__":
    sys.exit(main())
