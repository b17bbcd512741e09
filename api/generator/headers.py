"""Reads the C headers of EGL and OpenCL, for which no registry is packaged."""

import re
from pathlib import Path

from c_types import declare, declare_result
from model import Enumerant, Function, Parameter

DECORATIONS = r"\b(extern|EGLAPI|EGLAPIENTRY|CL_API_\w+|CL_EXT_\w+|CL_CALLBACK)\b"


def read_parameter(text: str) -> Parameter:
    match = re.search(r"\(\s*\*\s*(\w+)\)", text) or re.search(r"(\w+)\s*(\[\d*\])?\s*$", text)
    assert match, text
    return declare(match[1], text[: match.start(1)] + text[match.end(1) :])


def read_functions(path: Path, api: str) -> list[Function]:
    text = re.sub(r"/\*.*?\*/|//[^\n]*", " ", path.read_text(), flags=re.S)
    text = re.sub(r"^\s*#.*$", ";", text, flags=re.M)
    functions = []
    for statement in re.split(r"[;{}]", re.sub(DECORATIONS, " ", text)):
        match = re.fullmatch(rf"\s*([\w\s*]+?[\s*])({api.lower()}[A-Z]\w+)\s*\((.*)\)\s*", statement, flags=re.S)
        if match and "typedef" not in match[1]:
            pieces = [] if match[3].strip() == "void" else re.split(r",(?![^()]*\))", match[3])
            parameters = [read_parameter(piece) for piece in pieces]
            functions.append(Function(match[2], api, parameters, declare_result(match[1]), match[2]))
    return functions


def read_enumerants(path: Path, api: str) -> list[Enumerant]:
    """OpenCL's headers name a group in the comment above its constants."""
    enumerants = []
    comment = ""
    for line in path.read_text().splitlines():
        if line.startswith("/* "):
            comment = line
        elif match := re.match(r"#define ((?:CL|EGL)_\w+)\s+(?:(-?\d+|0x[0-9A-Fa-f]{1,8})|\(1 << (\d+)\))\s*$", line):
            value = int(match[2], 0) if match[2] else 1 << int(match[3])
            groups = ["Status"] if "Error Codes" in comment or value < -1000 else re.findall(r"cl_\w+", comment)
            if match[1].startswith("EGL_PLATFORM_"):
                groups = ["Platform"]  # GBM's shares its number with a Wayland texture format.
            if value < 1 << 32:
                enumerants.append(Enumerant(match[1], api, value & 0xFFFFFFFF, groups, bool(match[3])))
    return enumerants


def read_dispatch_order(path: Path) -> list[str]:
    """The entries of cl_icd_dispatch, which a layer must fill in this order."""
    body = re.search(r"struct _cl_icd_dispatch \{(.*?)\}", path.read_text(), flags=re.S)
    assert body, path
    return list(dict.fromkeys(re.findall(r"\b(cl[A-Z]\w+)\s*;", body[1])))
