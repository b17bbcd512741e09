#!/usr/bin/env python3
"""Damages captures at seeded random places, and runs the commands that read them.

A capture that is cut or overwritten must give what the whole one gives, or say that it is damaged. One that has lost
its checksums, or whose rows were edited, may give other answers. None may crash, hang or fill the memory.
"""

import argparse
import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

CPU_SECONDS = 60
MOST_KIB = 3 << 20
WALL_SECONDS = 300
# With the window as it opens, these show every pane.
PANES_IN_SIGHT = [
    "buffer packets calls messages",
    "memory lanes debugger watch",
    "registers mesh timings",
    "state capture",
    "decode edit",
    "history compare",
    "workbench",
    "sql",
]
ODD_VALUES = [
    *map(str, [0, -1, 1, 255, 65535, 2**28, 2**31 - 1, 2**32 - 1, 2**40, 2**62, 2**63 - 1, -(2**63)]),
    *["NULL", "''", "x''", "x'ff00fe'", "'<b>' || char(27) || '[2J'", "CAST(x'c328ff' AS TEXT)"],
    *["{0} + 1", "{0} - 1", "-{0}", "{0} * 4096", "substr({0}, 1, length({0}) / 2)"],
]


@dataclass
class Result:
    status: int
    out: bytes
    err: bytes
    kib: int


def run(gpuscope: str, words: list[str], folder: Path) -> Result:
    """What the command leaves in a file counts as its output."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        # The alarm outlasts exec, and ends a hang that takes no CPU.
        child = subprocess.Popen(
            [gpuscope, *words],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            preexec_fn=lambda: signal.alarm(WALL_SECONDS),
        )
        resource.prlimit(child.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        result = Result(child.returncode, out.read(), err.read(), usage.ru_maxrss)
    for made in folder.glob("out.*"):
        result.out += made.read_bytes() if made.suffix == ".raw" else b""
        made.unlink()
    return result


def commands_for(capture: Path, gui: bool) -> list[list[str]]:
    with closing(sqlite3.connect(f"{capture.absolute().as_uri()}?mode=ro", uri=True)) as database:
        event, kind = database.execute("SELECT id, kind FROM events WHERE kind IN ('draw', 'dispatch')").fetchall()[-1]
        chip = database.execute("SELECT chip FROM runs WHERE chip IS NOT NULL").fetchone()[0]
    at = f"a.gscope {event}"
    sections = "state packets registers descriptors constants source nir isa usage"
    lines = [f"{command} a.gscope" for command in ["info", "calls", "events", "check", "decode packets"]]
    lines += [f"show {at} {section} --gpu {chip}" for section in sections.split()]
    lines += [f"diff a.gscope:{event} a.gscope:0", "replay a.gscope --verify", "messages a.gscope"]
    if kind == "draw":
        lines += [f"show {at} texture --gpu {chip}", f"show {at} mesh", f"history {at} --pixel 9,9"]
        lines += ["uses a.gscope window:color"]
    commands = [line.split() for line in lines]
    commands.append(["sql", "a.gscope", "SELECT * FROM calls JOIN events ON call = calls.id"])
    commands += [[*command, "--json"] for command in commands]
    lines = ["cut a.gscope --frames 0 -o out.gscope", f"replay a.gscope --gpu {chip}"]
    lines += [f"export {at} color -o out.raw" if kind == "draw" else f"cut a.gscope --event {event} -o out.c"]
    for panes in PANES_IN_SIGHT if gui else []:
        lines += [f"open a.gscope --event {event} --screenshot out.png --pane={' --pane='.join(panes.split())}"]
    lines += ["open a.gscope --screenshot out.png"] if gui else []
    return commands + [line.split() for line in lines]


def overwrite(path: Path, chance: random.Random) -> str:
    data = bytearray(path.read_bytes())
    # Much of a small file is unused, and zero.
    at = next(at for at in iter(lambda: chance.randrange(len(data)), None) if data[at] or chance.random() < 0.01)
    size = min(chance.choice([1, 1, 1, 4, 64, 4096]), len(data) - at)
    data[at : at + size] = chance.choice([chance.randbytes(size), bytes(size), b"\xff" * size])
    path.write_bytes(data)
    return f"{size} bytes at {at}"


def cut(path: Path, chance: random.Random) -> str:
    size = chance.randrange(path.stat().st_size)
    os.truncate(path, size)
    return f"to {size} bytes"


def overwrite_unchecked(path: Path, chance: random.Random) -> str:
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("INSERT INTO meta VALUES ('edited', 1)")
    return ", ".join(overwrite(path, chance) for _ in range(8))


def edit_rows(path: Path, chance: random.Random) -> str:
    edits: list[str] = []
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        ).fetchall()
        while len(edits) < 3:
            table, column = chance.choice(columns)
            rows = chance.choice(
                ["", f" WHERE {column} = (SELECT max({column}) FROM {table})", f" WHERE {column} % 3 = 1"]
            )
            change = f"UPDATE OR IGNORE {table} SET {column} = {chance.choice(ODD_VALUES).format(column)}"
            edit = (f"DELETE FROM {table}" if chance.random() < 0.1 else change) + rows
            try:
                edits += [edit] if database.execute(edit).rowcount else []
            except sqlite3.IntegrityError:
                continue
    return "; ".join(edits)


DAMAGES = {"cut": cut, "overwritten": overwrite, "unchecked": overwrite_unchecked, "edited": edit_rows}


def judge(words: list[str], result: Result, whole: Result | None) -> str:
    """A verdict in capitals is a fault."""
    if result.status not in (0, 1, 2) or b"Sanitizer" in result.err or b"runtime error:" in result.err:
        return "CRASH OR HANG"
    if result.kib > MOST_KIB:
        return "MEMORY"
    if b"\x1b" in result.err or (b"\x1b" in result.out and words[0] != "export"):
        return "ESCAPE"
    if result.status == 2:
        library_words = [b"std::", b"vector::", b"basic_string", b"map::at", b"json.exception", b"out of memory"]
        if not result.err.strip() or any(word in result.err for word in library_words):
            return "UNCLEAR"
        return "refused" if not whole or whole.out.startswith(result.out) else "WRONG"
    if "--json" in words:
        try:
            json.loads(result.out.decode())
        except ValueError:
            return "NOT JSON"
    if not whole:
        return "answered"
    if (result.status, result.out) == (whole.status, whole.out):
        return "same"
    return "says damaged" if b"damaged" in result.out + result.err else "WRONG"


def sweep(arguments: argparse.Namespace, capture: Path, folder: Path, counts: Counter[tuple[str, str]]) -> None:
    commands = [words for words in commands_for(capture, arguments.gui) if arguments.only in (None, words[0])]
    path = folder / "a.gscope"
    whole: dict[str, Result] = {}
    for seed in range(arguments.seed, arguments.seed + arguments.cases):
        chance = random.Random(seed)
        kind = arguments.damage[seed % len(arguments.damage)]
        shutil.copyfile(capture, path)
        what = DAMAGES[kind](path, chance)
        damaged = path.read_bytes()
        for words in chance.sample(commands, min(arguments.commands, len(commands))):
            line = " ".join(words)
            compared = kind in ("cut", "overwritten")
            if compared and line not in whole:
                shutil.copyfile(capture, path)
                whole[line] = run(arguments.gpuscope, words, folder)
                if whole[line].status == 2:
                    sys.exit(f"{line} fails on the whole {capture}: {whole[line].err!r}")
            path.write_bytes(damaged)
            result = run(arguments.gpuscope, words, folder)
            verdict = judge(words, result, whole[line] if compared else None)
            counts[kind, verdict] += 1
            if verdict.isupper():
                print(f"{verdict}: {capture.name}, seed {seed}, {kind} ({what}): {line}: {result.status}", flush=True)
                print(f"  {result.err[-300:]!r}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpuscope", type=lambda path: str(Path(path).absolute()), help="the executable")
    parser.add_argument("captures", nargs="*", type=Path, help="each with a draw or a launch, and a run on a chip")
    parser.add_argument("--program", help="capture this, with a run on polaris10, and damage that too")
    parser.add_argument("--damage", nargs="+", choices=DAMAGES, default=list(DAMAGES))
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    parser.add_argument("--cases", type=int, default=100, help="for each capture")
    parser.add_argument("--commands", type=int, default=100, help="so many for each case, picked at random")
    parser.add_argument("--gui", action="store_true", help="also draw the window")
    parser.add_argument("--only", metavar="COMMAND", help="run no other")
    arguments = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.program:
            arguments.captures.append(Path(folder, "program.gscope"))
            capture = ["capture", "--gpu", "polaris10", "-o", arguments.captures[-1], "--", *arguments.program.split()]
            subprocess.run([arguments.gpuscope, *capture], check=True, capture_output=True)
        for each in arguments.captures:
            sweep(arguments, each, Path(folder), counts)
    for (kind, verdict), count in sorted(counts.items()):
        print(f"{kind:12}{verdict:14}{count:6}")
    return int(not counts or any(verdict.isupper() for _, verdict in counts))


if __name__ == "__main__":
    sys.exit(main())
