#!/usr/bin/env python3
"""Captures piglit's tests, and counts how many descriptors get their API object and how many uniforms their place.

It prints each that does not. A uniform is placed when its value, as the host's driver reports it, is found where
Mesa's rule puts it in the chip's constant buffer.
"""

import argparse
import collections
import json
import tempfile
from typing import Any

from check_sweep import PIGLIT, call, programs

EVENTS_PER_PROGRAM = 2


def shown(gpuscope: str, *arguments: str) -> Any:
    return json.loads(call([gpuscope, *arguments, "--json"]).stdout or "null")


def misses(gpuscope: str, file: str, event: str, chip: str, total: collections.Counter[str]) -> list[str]:
    descriptors = shown(gpuscope, "show", file, event, "descriptors", "--gpu", chip)
    constants = shown(gpuscope, "show", file, event, "constants", "--gpu", chip)
    if not descriptors or not descriptors["draw"]["by_application"]:
        return []
    found = list(constants["problems"])
    total.update({"draws": 1, "problems": len(found)})
    for one in descriptors["descriptors"]:
        # A buffer with no object is most often one of the driver's rings.
        if one["kind"] == "buffer" and not one["objects"]:
            continue
        outcome = one["match"] if one["resolution"] == "known" else one["resolution"]
        total[f"descriptors {outcome}"] += 1
        if outcome in ("none", "ambiguous", "unrecorded"):
            found.append(f"{outcome}: {one['stage']} {one['kind']}: {one['summary']}")
    for buffer in constants["buffers"]:
        if buffer["address"]:
            read = [word for word in buffer["words"] if word.get("use") == "read"]
            total["words read"] += len(read)
            total["words read and named"] += sum(bool(word.get("type")) for word in read)
            if buffer["name"] == "buffer" and not buffer["resource"]:
                found.append(f"unnamed: {buffer['stage']} buffer of {buffer['bytes']} bytes")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=["shaders", "api", "opencl"])
    parser.add_argument("--gpuscope", default="build/bin/gpuscope")
    parser.add_argument("--gpu", action="append", required=True)
    parser.add_argument("--count", type=int, default=100, help="tests from each suite")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    totals: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    options = [f"--gpu={chip}" for chip in arguments.gpu]
    for program in (one for suite in arguments.suites for one in programs(suite, arguments.count, arguments.seed)):
        with tempfile.TemporaryDirectory() as folder:
            file = f"{folder}/sweep.gscope"
            call([arguments.gpuscope, "capture", *options, "-o", file, "--", *program])
            events = shown(arguments.gpuscope, "events", file) or []
            draws = [str(event["id"]) for event in events if event["kind"] in ("draw", "dispatch")]
            for event in draws[-EVENTS_PER_PROGRAM:]:
                for chip in arguments.gpu:
                    for miss in misses(arguments.gpuscope, file, event, chip, totals[chip])[:3]:
                        print(f"{chip}: {' '.join(program).replace(f'{PIGLIT}/', '')}: {event}: {miss}", flush=True)
    for chip, total in totals.items():
        print(f"{chip}: " + ", ".join(f"{name} {count}" for name, count in sorted(total.items())))


if __name__ == "__main__":
    main()
