#!/usr/bin/env python3
"""Measures the CPU time of a chip replay, of `check`, and of the DRM hook's search for changed pages.

glmark2 opens a window: run this under xvfb-run. The argument is the build folder.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path


def cpu_seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    build = Path(sys.argv[1] if len(sys.argv) > 1 else "build")
    gpuscope = build / "bin/gpuscope"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "ideas.gscope")
        scene = ["glmark2", "-s", "200x150", "-b", "ideas:nframes=200"]
        cpu_seconds(gpuscope, "capture", "-o", file, "--", *scene)
        events = json.loads(subprocess.check_output([gpuscope, "info", file, "--json"]))["events"]
        for chip in ("juniper", "polaris10"):
            size = file.stat().st_size
            replay = cpu_seconds(gpuscope, "replay", file, "--gpu", chip) / events * 1e6
            check = cpu_seconds(gpuscope, "check", file, "--gpu", chip) / events * 1e6
            stored = (file.stat().st_size - size) / events
            print(f"{chip}, {events} events, each: replay {replay:.0f} us, check {check:.0f} us, {stored:.0f} bytes")

        client = [str(build / "tests/libdrm_client"), "small-changes"]
        plain = cpu_seconds(gpuscope, "run", "--gpu", "hawaii", "--", *client)
        copied = cpu_seconds(gpuscope, "run", "--gpu", "hawaii", "-o", Path(folder, "client.gscope"), "--", *client)
        print(f"a submission that lists 16 MiB of written memory: {(copied - plain) / 200 * 1e3:.2f} ms")


if __name__ == "__main__":
    main()
