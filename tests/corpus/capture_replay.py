#!/usr/bin/env python3
"""Runs other people's programs natively, under capture and in replay, and lists every one that differs.

Needs an X display. Exit status: 0 when all agree, 1 when not, 77 when the programs are not installed.
"""

import argparse
import ast
import gzip
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

GPUSCOPE = Path(__file__).resolve().parents[2] / "build/bin/gpuscope"
PIGLIT = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH") / "piglit"
CLBLAST_TESTS = ["xaxpy", "xdot", "xnrm2", "xscal", "xswap", "xcopy", "xamax", "xasum", "xger", "xomatcopy"]


@dataclass
class Case:
    name: str
    command: list
    verdict: str  # A regular expression for the lines of its output that hold its result.
    stop_after: float = 0  # For a program that never ends by itself.
    time_limit: float = 15


def piglit_cases(profile, count, seed, extra):
    tests = []
    for test in ElementTree.fromstring(gzip.decompress((PIGLIT / "tests" / f"{profile}.xml.gz").read_bytes())):
        options = {option.get("name"): option.get("value") for option in test.iter("option")}
        if "filename" in options:
            options["command"] = f"['cl-program-tester', {options['filename']}]"
        if "command" in options:
            program, *arguments = ast.literal_eval(options["command"])
            command = [str(PIGLIT / "bin" / program), *arguments, *extra]
            tests.append(Case(test.get("name"), command, r"^PIGLIT: \{\"(?:result|subtest).*"))
    random.Random(seed).shuffle(tests)
    return tests[:count]


def glmark2_cases(count):
    listing = subprocess.run(["glmark2", "--list-scenes"], capture_output=True, text=True, check=True).stdout
    cases = []
    for scene in re.findall(r"^\[Scene\] (\S+)", listing, flags=re.M):
        cases.append(Case(f"{scene}, validated", ["glmark2", "--validate", "-b", scene], r"Validation: \w+"))
        cases.append(Case(f"{scene}, 9 frames", ["glmark2", "-s", "400x300", "-b", f"{scene}:nframes=9"], r"FPS:"))
    return cases[:count]


def suite(name, count, seed):
    if name == "piglit-gl":
        # The profile of C programs is the smaller, but uses far more of the API than the shader tests do.
        count = count or 500
        programs = piglit_cases("opengl", count - count // 4, seed, ["-auto"])
        return programs + piglit_cases("shader", count // 4, seed, ["-auto"])
    if name == "piglit-cl":
        return piglit_cases("cl", count or 200, seed, [])
    if name == "glmark2":
        return glmark2_cases(count)
    if name == "gears":
        return [Case(program, [program], r"^EGL_VERSION.*", stop_after=2) for program in ("glxgears", "es2gears_x11")]
    if name == "clpeak":
        tests = ["--kernel-latency", "--compute-sp"]
        return [Case(f"clpeak {test}", ["clpeak", test], r"^\s*([\w ]+?)\s*:", time_limit=600) for test in tests]
    pattern = r"\d+ test\(s\) \S+"
    return [Case(test, [f"clblast_test_{test}"], pattern, time_limit=600) for test in CLBLAST_TESTS[:count]]


def execute(command, time_limit, stop_after=0):
    """The exit status and the output; None when it took too long."""
    with subprocess.Popen(
        command,
        cwd=PIGLIT,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            output = process.communicate(timeout=stop_after or time_limit)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM if stop_after else signal.SIGKILL)
            output = process.communicate()[0]
            if not stop_after:
                return None
    status = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return status, output.decode(errors="replace")


def result_of(case, prefix, patience):
    outcome = execute(prefix + case.command, case.time_limit * patience, case.stop_after)
    return outcome and (outcome[0], re.findall(case.verdict, outcome[1], flags=re.M))


def judge(case, gpuscope):
    """One of a few outcomes, and its cause."""
    if not shutil.which(case.command[0]):
        return "not installed", ""
    native = result_of(case, [], 1)
    if native is None:
        return "too slow natively", ""
    with tempfile.TemporaryDirectory() as folder:
        capture = f"{folder}/a.gscope"
        captured = result_of(case, [gpuscope, "capture", "-o", capture, "--"], 6)
        if captured != native:
            return "DIFFERS UNDER CAPTURE", f"{native} became {captured}"[-400:]
        if (native[0] and not case.stop_after) or any('"result": "skip"' in line for line in native[1]):
            return "same under capture; fails or skips natively", ""
        replayed = execute([gpuscope, "replay", capture, "--verify", "--json"], case.time_limit * 6)
    if not replayed or replayed[0] > 1:
        return "NOT VERIFIED", "the replay took too long, or could not start"
    report = json.loads(replayed[1])
    if report["verified"]:
        return "verified" if report["compared_data"] else "verified, on queries alone", ""
    findings = [
        f"call {found['call']}: {found['text']}" for found in report["first_problems"] + report["first_mismatches"]
    ]
    if not findings and not report["failure"]:
        return "same under capture; reads nothing back", ""
    return "NOT VERIFIED", report["failure"] or findings[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["piglit-gl", "piglit-cl", "glmark2", "gears", "clpeak", "clblast"])
    parser.add_argument("--count", type=int, help="of the seeded sample; by default 500 GL or 200 OpenCL tests")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a regular expression for the names to run")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--gpuscope", default=GPUSCOPE)
    arguments = parser.parse_args()
    if not PIGLIT.exists() or not shutil.which("glmark2") or not os.environ.get("DISPLAY"):
        print("skipped: this needs piglit, glmark2 and an X display")
        return 77
    os.environ["PIGLIT_SOURCE_DIR"] = str(PIGLIT)
    os.environ.setdefault("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd")

    cases = [
        case for case in suite(arguments.suite, arguments.count, arguments.seed) if re.search(arguments.only, case.name)
    ]
    totals = Counter()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = pool.map(lambda case: judge(case, str(arguments.gpuscope)), cases)
        for case, (outcome, cause) in zip(cases, outcomes, strict=True):
            totals[outcome] += 1
            if cause or outcome.endswith("nothing back"):
                print(f"{outcome}: {case.name}\n    {' '.join(case.command)}\n    {cause}", flush=True)
    for outcome, count in totals.most_common():
        print(f"{count:5} {outcome}")
    return 1 if any(outcome.isupper() for outcome in totals) or not totals["verified"] else 0


if __name__ == "__main__":
    sys.exit(main())
