"""Runs clang-tidy on the given sources, skipping those that passed before with the same contents and headers."""

import argparse
import functools
import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "gpuscope" / "tidy"
TIDY = "clang-tidy-19"


def dependencies(build: Path) -> dict[Path, list[Path]]:
    """Maps each source that Ninja has compiled to itself and the project's headers that it reads."""
    listing = subprocess.run(["ninja", "-C", build, "-t", "deps"], check=True, capture_output=True, text=True).stdout
    result = {}
    for entry in listing.split("\n\n"):
        names = [line.strip() for line in entry.splitlines()[1:]]
        paths = [Path(os.path.normpath(build / name)) for name in names if not name.startswith("/usr/")]
        if paths:
            result[paths[0]] = paths
    return result


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes() if path.exists() else b"").digest()


def check(build: Path, source: Path, inputs: list[Path]) -> bool:
    stamp = CACHE / hashlib.sha256(b"".join(digest(path) for path in [ROOT / ".clang-tidy", *inputs])).hexdigest()
    if stamp.exists():
        return True
    command = [TIDY, "-p", str(build), "--quiet", "--extra-arg=-Wno-everything", str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    sources = [source.resolve() for source in arguments.sources]
    inputs = dependencies(build)
    unbuilt = [source for source in sources if source not in inputs]
    for source in unbuilt:
        print(f"{source}: not built, so it cannot be checked")
    CACHE.mkdir(parents=True, exist_ok=True)
    built = [source for source in sources if source in inputs]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda source: check(build, source, inputs[source]), built))
    return 0 if all(passed) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main())
