#!/usr/bin/env python3
"""Holds README.md and docs/ against the program: runs the commands that they show, and checks options and links.

In a code block, "$ COMMAND" is run by bash, in a scratch folder with build/, examples/ and the tour's captures. It
must exit with 0, or with 1 if it ends in "# exits with 1". The lines below it must be in its output, in that order;
others may be left out, and "..." stands for any text. `gpuscope open` gets a --screenshot.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TOUR = ROOT / "docs/tour.md"
# Another driver writes other packets and code, so with it only the exit statuses are checked.
DRIVER_OF_THE_MANUAL = r"llvmpipe.* Mesa 22\.3\."
OPTION = r"(?<![\w-])--[a-z][a-z0-9-]*(?![\w-])"


@dataclass
class Example:
    line: int
    command: str
    output: list[str] = field(default_factory=list)


def numbered_lines(page: Path) -> Iterator[tuple[int, str, bool]]:
    """Gives each line, and whether it is in a code block."""
    is_fenced = is_indented = False
    previous = ""
    for number, line in enumerate(page.read_text().splitlines(), 1):
        is_fence = line.startswith("```")
        is_fenced ^= is_fence
        if line:
            is_indented = line.startswith("    ") and (is_indented or not previous)
        yield number, line, (is_fenced or is_indented) and not is_fence
        previous = line


def examples_of(page: Path) -> list[Example]:
    examples: list[Example] = []
    is_open = False
    for number, line, is_code in numbered_lines(page):
        text = line.strip()
        if not is_code:
            is_open = False
        elif text.startswith("$ "):
            examples.append(Example(number, text[2:]))
            is_open = True
        elif is_open and examples[-1].command.endswith("\\"):
            examples[-1].command += "\n" + text
        elif is_open and text:
            examples[-1].output.append(text)
    return examples


def first_untrue_line(shown: list[str], output: str) -> str | None:
    printed = (" ".join(line.split()) for line in output.splitlines())
    for line in shown:
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
        if line != "..." and not any(re.fullmatch(pattern, candidate) for candidate in printed):
            return line
    return None


class Shell:
    """A scratch folder, which is also the home folder of the commands that run in it."""

    def __init__(self, folder: Path, build: Path) -> None:
        self.folder = folder
        folder.mkdir()
        links = {"build": build, "examples": ROOT / "examples", "program": build / "examples/mosaic"}
        for name, target in links.items():
            (folder / name).symlink_to(target)
        self.environment = {"XDG_CACHE_HOME": str(Path.home() / ".cache"), **os.environ, "HOME": str(folder)}
        self.environment["PATH"] = f"{build}/bin:{os.environ['PATH']}"
        for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "GPUSCOPE_PLUGIN_PATH"):
            self.environment.pop(name, None)

    def run(self, command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )


def run_examples(page: Path, shell: Shell, compares: bool) -> Iterator[tuple[int, str]]:
    for example in examples_of(page):
        command = example.command
        if "--screenshot" not in command:
            command = command.replace("gpuscope open", f"gpuscope open --screenshot line-{example.line}.png")
        result = shell.run(command)
        if result.returncode != command.endswith("# exits with 1"):
            problem = f"exits with {result.returncode}"
        elif compares and (untrue := first_untrue_line(example.output, result.stdout)):
            problem = f"does not print, in this place: {untrue}"
        else:
            continue
        yield example.line, f"{example.command}\n{problem}\nIt prints:\n{result.stdout[:3000]}"


def options_of(command: dict[str, Any]) -> set[str]:
    own = {name for option in command["options"] for name in option["names"]}
    return own.union({"--help"}, *(options_of(inner) for inner in command["commands"]))


def check_mention(text: str, root: dict[str, Any], known: set[str]) -> str | None:
    """`text` may be a command line, with or without "gpuscope", or an option alone."""
    words = text.removeprefix("gpuscope ").split()
    command = root
    while words and (inner := next((each for each in command["commands"] if each["name"] == words[0]), None)):
        command, words = inner, words[1:]
    if text.startswith("gpuscope ") and command["commands"] and words and re.fullmatch("[a-z]+", words[0]):
        return f"there is no command '{words[0]}'"
    if command is not root:
        known = options_of(command)
    elif not text.startswith("--"):
        return None
    unknown = set(re.findall(OPTION, re.split(r" -- | \| |\$\(", text)[0])) - known
    return f"there is no option {', '.join(sorted(unknown))} in: {text}" if unknown else None


def check_link(page: Path, link: str) -> str | None:
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not target.exists():
        return f"there is no {name}"
    if not anchor:
        return None
    headings = (line.lstrip("#").strip() for line in target.read_text().splitlines() if line[:1] == "#")
    anchors = (re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return None if anchor in anchors else f"{target.name} has no heading for #{anchor}"


def check_text(page: Path, root: dict[str, Any], known: set[str]) -> Iterator[tuple[int, str]]:
    for number, line, is_code in numbered_lines(page):
        mentions = re.findall(r"^\s*(gpuscope .*)" if is_code else "`([^`]+)`", line)
        links = [] if is_code else re.findall(r"\]\((?!https?:)([^)\s]+)\)", line)
        problems = [check_mention(text, root, known) for text in mentions] + [check_link(page, link) for link in links]
        yield from ((number, problem) for problem in problems if problem)
    if page.parent.name == "docs" and f"(docs/{page.name})" not in (ROOT / "README.md").read_text():
        yield 1, "README.md's table does not list this page"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("pages", type=Path, nargs="*", default=[ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    failures = 0
    with tempfile.TemporaryDirectory(prefix="gpuscope-manual-") as scratch:
        tour = Shell(Path(scratch) / "tour", build)
        root = json.loads(tour.run("gpuscope help --json").stdout)
        runners = (path.read_text() for kind in ("corpus", "bench", "fuzz") for path in ROOT.glob(f"tests/{kind}/*.*"))
        known = options_of(root).union(*(re.findall(OPTION, text) for text in runners))
        compares = bool(
            re.search(
                DRIVER_OF_THE_MANUAL,
                tour.run("gpuscope capture -- ./program 1 4 && gpuscope info program.gscope").stdout,
            )
        )
        if not compares:
            print("The manual shows the output of another driver, so only exit statuses are checked.")
        for page in dict.fromkeys([TOUR, *(page.resolve() for page in arguments.pages)]):
            start = time.monotonic()
            shell = tour if page == TOUR else Shell(Path(scratch) / page.name, build)
            for name in ("mosaic.gscope", "matmul.gscope"):
                if page != TOUR and (tour.folder / name).exists():
                    shutil.copy(tour.folder / name, shell.folder)
            for line, problem in [*run_examples(page, shell, compares), *check_text(page, root, known)]:
                print(f"{page.relative_to(ROOT)}:{line}: {problem}")
                failures += 1
            print(f"{page.name}: {len(examples_of(page))} commands, {time.monotonic() - start:.1f} s", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
