"""Functions and constants as the generator holds them; api/function.h explains each field."""

from dataclasses import dataclass, field

APIS = ["Gl", "Egl", "Glx", "Cl", "Gpuscope"]


@dataclass
class Parameter:
    name: str
    type: str
    passing: str = "Value"
    meaning: str = "Number"
    extent: str = "Unknown"
    source: str | None = None
    factor: int = 1
    divisor: int = 1
    group: str | None = None


@dataclass
class Function:
    name: str
    api: str
    parameters: list[Parameter]
    result: Parameter
    canonical: str
    event: str = "None"
    traits: set[str] = field(default_factory=set)


@dataclass
class Enumerant:
    name: str
    api: str
    value: int
    groups: list[str]
    bitmask: bool
