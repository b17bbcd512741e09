"""Reads Khronos's XML registries, gl.xml and glx.xml."""

import re
from pathlib import Path
from xml.etree import ElementTree

from c_types import declare, declare_result
from model import Enumerant, Function, Parameter
from rules import set_size

CLASSES = {
    "buffer": "Buffer",
    "texture": "Texture",
    "renderbuffer": "Renderbuffer",
    "sampler": "Sampler",
    "program": "Program",
    "shader": "Program",
    "sync": "Sync",
    "framebuffer": "Framebuffer",
    "vertex array": "VertexArray",
    "query": "Query",
    "transform feedback": "TransformFeedback",
    "program pipeline": "Pipeline",
}


def c_type_of(element: ElementTree.Element) -> str:
    before, _, after = "".join(element.itertext()).rpartition(element.findtext("name", ""))
    return before + after


def annotate(parameter: Parameter, element: ElementTree.Element, names: list[str]) -> Parameter:
    parameter.meaning = CLASSES.get(element.get("class", ""), parameter.meaning)
    if parameter.meaning in ("Enum", "Bitfield"):
        parameter.group = element.get("group")
    length = element.get("len", "")
    if parameter.passing == "Value" or parameter.name == "return":
        return parameter
    if parameter.extent == "Text":
        parameter.source = length if length in names else None
    elif not set_size(parameter, length, names) and "pname" in names and parameter.type not in ("Void", "Char"):
        parameter.extent, parameter.source = "ByName", "pname"
    return parameter


def read_function(command: ElementTree.Element, api: str) -> Function:
    proto = command.find("proto")
    assert proto is not None
    name = proto.findtext("name", "")
    elements = command.findall("param")
    names = [element.findtext("name", "") for element in elements]
    parameters = [
        annotate(declare(parameter, c_type_of(element)), element, names)
        for parameter, element in zip(names, elements, strict=True)
    ]
    result = annotate(declare_result(c_type_of(proto)), proto, names)
    alias = command.find("alias")
    return Function(name, api, parameters, result, name if alias is None else alias.get("name", name))


def read_registry(path: Path, api: str) -> tuple[list[Function], list[Enumerant]]:
    root = ElementTree.parse(path).getroot()
    enumerants = [
        Enumerant(
            enum.get("name", ""),
            api,
            int(enum.get("value", ""), 0),
            [group for group in enum.get("group", "").split(",") if group],
            block.get("type") == "bitmask",
        )
        for block in root.iter("enums")
        for enum in block.iter("enum")
        if re.fullmatch(r"0x[0-9A-Fa-f]{1,8}|\d+", enum.get("value", ""))
    ]
    return [read_function(command, api) for command in root.findall("commands/command")], enumerants
