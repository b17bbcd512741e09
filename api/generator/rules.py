"""Applies the files in api/rules, whose notation gl.rules explains."""

import re
from pathlib import Path

from model import Function, Parameter

VENDOR_SUFFIX = re.compile(
    r"(?<=[a-z0-9DL])(ARB|EXT|KHR|OES|NVX?|AMD|ATI|APPLE|INTEL|MESA|IBM|OML|NOK|SGI[SX]?|GREMEDY)$"
)


def find_aliases(functions: list[Function]) -> None:
    """The registry leaves out many aliases whose behaviour differs a little, but not in what is recorded."""
    types = {function.name: [(p.type, p.passing) for p in function.parameters] for function in functions}
    for function in functions:
        plain_name = VENDOR_SUFFIX.sub("", function.name)
        if function.canonical == function.name and types.get(plain_name) == types[function.name]:
            function.canonical = plain_name


def set_size(parameter: Parameter, expression: str, names: list[str]) -> bool:
    """False when the expression is not a plain count. Of alternatives a|b, the one that is a parameter is taken."""
    match = re.fullmatch(r"([\w|]+)(?:\s*([*/])\s*(\d+))?", expression)
    if not match:
        return False
    source = next((name for name in match[1].split("|") if name in names), None)
    if source is None and not match[1].isdigit():
        return False
    parameter.extent, parameter.source = "Count", source
    parameter.factor = int(match[3]) if match[2] == "*" else 1 if source else int(match[1])
    parameter.divisor = int(match[3]) if match[2] == "/" else 1
    return True


def apply_to_function(function: Function, setting: str) -> None:
    if setting.startswith("event="):
        function.event = setting.removeprefix("event=")
    elif setting.startswith("+"):
        function.traits.add(setting[1:])
    else:
        function.traits.discard(setting[1:])


def apply_to_parameter(parameter: Parameter, setting: str, names: list[str]) -> None:
    key, _, value = setting.partition("=")
    if key == "means":
        parameter.meaning = value
    elif key == "group":
        parameter.group = value
    elif parameter.passing == "Value":
        return  # The rest is about pointers, and some names stand for a value in one function and a pointer in another.
    elif key == "type":
        parameter.type = value
    elif key == "size":
        set_size(parameter, value, names)
    elif key == "extent":
        parameter.extent, _, source = value.removesuffix(")").partition("(")
        parameter.source = source if source in names else None
        parameter.factor = parameter.divisor = 1
    else:
        parameter.passing = {"in": "In", "out": "Out"}[key]


def apply_rules(path: Path, functions: list[Function]) -> None:
    plain_names = [VENDOR_SUFFIX.sub("", function.name) for function in functions]
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not line or line.startswith("#"):
            continue
        function_pattern, parameter_pattern, *settings = line.split()
        matches = re.compile(function_pattern).fullmatch
        used = False
        for function, plain_name in zip(functions, plain_names, strict=True):
            if not matches(plain_name) and not matches(function.name):
                continue
            names = [parameter.name for parameter in function.parameters]
            if parameter_pattern == "-":
                used = True
                for setting in settings:
                    apply_to_function(function, setting)
            for parameter in [*function.parameters, function.result]:
                if re.fullmatch(parameter_pattern, parameter.name):
                    used = True
                    for setting in settings:
                        apply_to_parameter(parameter, setting, names)
        if not used:
            raise SystemExit(f"{path}:{number}: this rule matches nothing")
