#!/usr/bin/env python3
"""Runs others' programs on the virtual chips, and reports each finding of `check` and each register with no name.

Mesa's streams are right, so a finding is a false alarm or a bug in Mesa. The exit status is 1 if there is any.
glmark2 opens a window: run this under xvfb-run.
"""

import argparse
import collections
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit")
ENVIRONMENT = {**os.environ, "PIGLIT_PLATFORM": "surfaceless_egl", "PIGLIT_SOURCE_DIR": str(PIGLIT)}
TIMEOUT_SECONDS = 120

# These C programs reach what the generated shader tests do not: formats, mips, MSAA, queries and transfers.
API_TESTS = """
    fbo-generatemipmap-formats, fbo-generatemipmap-3d, fbo-generatemipmap-cubemap, fbo-generatemipmap-array,
    fbo-depth-array depth-draw, fbo-3d, fbo-cubemap, fbo-array, fbo-blit, fbo-depthtex, fbo-clear-formats,
    fbo-drawbuffers-maxtargets, fbo-stencil readpixels GL_DEPTH24_STENCIL8, s3tc-teximage, texsubimage pbo,
    tex3d-npot, texwrap 2D GL_RGBA8, copyteximage CUBE, getteximage-targets 2D_ARRAY S3TC, depth-tex-modes,
    occlusion_query, nv_conditional_render-begin-zero, ext_timer_query-time-elapsed,
    ext_transform_feedback-position readback, ext_framebuffer_multisample-accuracy 4 color small,
    ext_framebuffer_multisample-accuracy 4 depth_resolve small, texelFetch fs sampler2DMS 4,
    arb_draw_indirect-draw-elements, draw-elements, draw-vertices, primitive-restart, arb_copy_buffer-overlap,
    arb_texture_buffer_object-formats fs core, arb_uniform_buffer_object-rendering, arb_texture_view-rendering-levels,
    arb_shader_image_load_store-level, arb_shader_atomic_counters-semantics, arb_sparse_buffer-basic,
    arb_texture_cube_map_array-cubemap, arb_query_buffer_object-coherency
"""


def sample(paths: Iterator[Path], count: int, seed: int) -> list[Path]:
    """As many from each folder as from any other, since a few folders hold most of the tests."""
    generator = random.Random(seed)
    folders: dict[Path, list[Path]] = collections.defaultdict(list)
    for path in sorted(paths):
        folders[path.parent].append(path)
    for members in folders.values():
        generator.shuffle(members)
    ranked = [(rank, generator.random(), path) for members in folders.values() for rank, path in enumerate(members)]
    return [path for _, _, path in sorted(ranked)[:count]]


def is_plain_script(path: Path) -> bool:
    """Leaves out what needs other tools or runners, and what caps its memory below the size of the driver."""
    return "execution" in path.parts and not re.search(rb"SPIRV|GL ES|rlimit", path.read_bytes())


def programs(suite: str, count: int, seed: int) -> list[list[str]]:
    if suite == "shaders":
        scripts = (path for path in PIGLIT.glob("tests/**/*.shader_test") if is_plain_script(path))
        return [[f"{PIGLIT}/bin/shader_runner", str(path), "-auto", "-fbo"] for path in sample(scripts, count, seed)]
    if suite == "opencl":
        kernels = PIGLIT.glob("tests/cl/program/execute/*.cl")
        return [[f"{PIGLIT}/bin/cl-program-tester", str(path)] for path in sample(kernels, count, seed)]
    if suite == "api":
        return [f"{PIGLIT}/bin/{test.strip()} -auto -fbo".split() for test in API_TESTS.split(",")][:count]
    return [["glmark2", "--size", "400x300", "--validate"]]


def call(command: list[str]) -> subprocess.CompletedProcess[str]:
    # timeout, unlike Python, asks first, which lets gpuscope end the program that it started.
    limited = ["timeout", str(TIMEOUT_SECONDS), *command]
    return subprocess.run(limited, env=ENVIRONMENT, capture_output=True, text=True, errors="replace", check=False)


def sweep(gpuscope: str, program: list[str], chips: list[str], replay: bool) -> Iterator[tuple[str, dict[str, int]]]:
    for group in [chips] if replay else [[chip] for chip in chips]:
        with tempfile.TemporaryDirectory() as folder:
            file = f"{folder}/sweep.gscope"
            options = [f"--gpu={chip}" for chip in group]
            mode = ["capture"] if replay else ["run", "--skip-draws"]
            recorded = call([gpuscope, *mode, *options, "-o", file, "--", *program])
            checked = call([gpuscope, "check", file, "--json"])
        name = " ".join(program).replace(f"{PIGLIT}/", "")
        if recorded.returncode not in (0, 1) or checked.returncode not in (0, 1):
            print(f"{' '.join(group)}: {name}: status {recorded.returncode}; {checked.stderr.strip()}", flush=True)
            yield from ((chip, {"failed": 1}) for chip in group)
        for report in json.loads(checked.stdout or "[]"):
            alarms = [f"{one['rule']}: {one['field']}: {one['problem']}" for one in report["findings"]]
            alarms += [f"register {offset:#x} has no name" for offset in report["unnamed_registers"]]
            for alarm in alarms[:10]:
                print(f"{report['run']}: {name}: {alarm}", flush=True)
            counts = {key: report[key] for key in ("packets", "draws")}
            # The driver draws for itself too, even in a test that skips.
            ran = report["draws"] > 0 and '"result": "skip"' not in recorded.stdout
            yield report["run"], {"programs that ran": ran, **counts, "alarms": len(alarms)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=["shaders", "api", "opencl", "glmark2"])
    parser.add_argument("--gpuscope", default="build/bin/gpuscope")
    parser.add_argument("--gpu", action="append", help="default: all ten")
    parser.add_argument("--count", type=int, default=200, help="tests from each piglit suite")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--replay", action="store_true", help="capture on the host and replay, as glmark2 always is")
    arguments = parser.parse_args()

    chips = arguments.gpu or [chip["name"] for chip in json.loads(call([arguments.gpuscope, "chips", "--json"]).stdout)]
    totals: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for suite in arguments.suites:
        for program in programs(suite, arguments.count, arguments.seed):
            for chip, counts in sweep(arguments.gpuscope, program, chips, arguments.replay or suite == "glmark2"):
                totals[chip].update(counts)
    for chip, total in totals.items():
        print(f"{chip}: " + ", ".join(f"{name} {int(count)}" for name, count in total.items()))
    return int(any(total["alarms"] or total["failed"] for total in totals.values()))


if __name__ == "__main__":
    sys.exit(main())
