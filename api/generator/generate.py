"""Generates the API tables from the Khronos registry and headers, and from api/rules."""

import argparse
from pathlib import Path

import emit
from headers import read_dispatch_order, read_enumerants, read_functions
from model import Enumerant, Function
from registry import read_registry
from rules import apply_rules, find_aliases

RULES = Path(__file__).resolve().parent.parent / "rules"


def read_egl(include: Path) -> tuple[list[Function], list[Enumerant]]:
    headers = [include / "EGL" / name for name in ("egl.h", "eglext.h")]
    functions = [function for header in headers for function in read_functions(header, "Egl")]
    return functions, [enumerant for header in headers for enumerant in read_enumerants(header, "Egl")]


def read_opencl(include: Path) -> tuple[list[Function], list[Enumerant]]:
    core, sharing, extensions = (include / "CL" / name for name in ("cl.h", "cl_gl.h", "cl_ext.h"))
    functions = read_functions(core, "Cl") + read_functions(sharing, "Cl")
    promoted = {function.name + "KHR" for function in functions}
    functions += [function for function in read_functions(extensions, "Cl") if function.name in promoted]
    return functions, read_enumerants(core, "Cl") + read_enumerants(extensions, "Cl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--registry", type=Path, required=True, help="the folder of gl.xml and glx.xml")
    parser.add_argument("--egl", type=Path, required=True, help="the folder that holds EGL/")
    parser.add_argument("--opencl", type=Path, required=True, help="the folder that holds CL/")
    parser.add_argument("--output", type=Path, required=True)
    arguments = parser.parse_args()

    parts = [
        read_registry(arguments.registry / "gl.xml", "Gl"),
        read_registry(arguments.registry / "glx.xml", "Glx"),
        read_egl(arguments.egl),
        read_opencl(arguments.opencl),
    ]
    found = read_functions(RULES / "gpuscope.h.in", "Gpuscope") + [function for part in parts for function in part[0]]
    functions = sorted({function.name: function for function in found}.values(), key=lambda function: function.name)
    enumerants = [enumerant for part in parts for enumerant in part[1]]
    find_aliases(functions)
    apply_rules(RULES / "gl.rules", functions)
    apply_rules(RULES / "cl.rules", functions)

    groups = emit.number_groups(enumerants)
    dispatch = read_dispatch_order(arguments.opencl / "CL" / "cl_icd.h")
    outputs = {
        "function_ids.h": emit.function_ids(functions),
        "function_table.cpp": emit.function_table(functions, groups),
        "enumerant_table.cpp": emit.enumerant_table(enumerants, groups),
        "entry_points.cpp": emit.entry_points(functions, dispatch),
    }
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, text in outputs.items():
        path = arguments.output / name
        if not path.exists() or path.read_text() != text:
            path.write_text(text)


if __name__ == "__main__":
    main()
