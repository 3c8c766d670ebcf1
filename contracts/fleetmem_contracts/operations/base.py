"""What an operation is, and how its arguments are read."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any, Generic, Literal, Self, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.fields import IDENTIFIER, SLUG, Role
from fleetmem_contracts.ids import MEMORY_ID
from fleetmem_contracts.limits import Limits

# An unknown argument's name is input like any other, so it is repeated only when it cannot be a secret.
_HARMLESS_NAME = re.compile(r"[A-Za-z_]{1,24}|[0-9]{1,6}")
_MAX_UNKNOWN = 16
"""Up to so many unknown arguments are named one by one."""


@dataclass(frozen=True)
class CompactDefault:
    """Annotates an argument whose default is another where the result is compact, as at `/mcp/v2`."""

    value: bool


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_means_omitted(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        cls.check_count(given)
        fields = cls.model_fields
        return {name: value for name, value in given.items() if value is not None or name not in fields}

    @classmethod
    def check_count(cls, given: dict[str, Any]) -> None:
        """Before anything is done for each argument."""
        if cls.model_config["extra"] == "forbid" and len(given) > len(cls.model_fields) + _MAX_UNKNOWN:
            raise FleetmemError(
                "invalid",
                f"An object has {len(given):,} arguments, where only these are known: "
                f"{', '.join(cls.model_fields) or 'none'}. Correct that and call again.",
            )

    @classmethod
    def parse(cls, given: object, limits: Limits) -> Self:
        try:
            return cls.model_validate(given, context=limits)
        except ValidationError as error:
            faults = "; ".join(_fault(details, cls) for details in error.errors(include_input=False)[:5])
            raise FleetmemError("invalid", f"{faults}. Correct that and call again.") from None


@cache
def compact_defaults(kind: type[BaseModel]) -> dict[str, bool]:
    return {
        name: mark.value
        for name, field in kind.model_fields.items()
        for mark in field.metadata
        if isinstance(mark, CompactDefault)
    }


def without_blanks(kind: type[Arguments], given: dict[str, Any]) -> dict[str, Any]:
    """A model that must fill in every argument sends "" for those that it has no use for."""
    optional = {name for name, field in kind.model_fields.items() if not field.is_required()}
    return {
        name: [each for each in value if each != ""]
        if name in optional and isinstance(value, list) and "" in value
        else value
        for name, value in given.items()
        if name not in optional or value not in ("", [""])
    }


def _fault(details: ErrorDetails, kind: type[Arguments]) -> str:
    path = ".".join(str(part) if _HARMLESS_NAME.fullmatch(str(part)) else "?" for part in details["loc"])
    if details["type"] == "string_pattern_mismatch":
        return f"{path}: {_form_of(details['ctx']['pattern'])}"
    if details["type"] != "extra_forbidden":
        return f"{path or 'arguments'}: {details['msg'].removeprefix('Value error, ')}"
    close = get_close_matches(path.lower(), kind.model_fields, 1, 0.7) if len(details["loc"]) == 1 else []
    return f"{path}: unknown argument" + "".join(f" (did you mean `{name}`?)" for name in close)


def _form_of(pattern: str) -> str:
    if IDENTIFIER in pattern:
        return "must be 1 to 64 letters (A to Z), digits, _ or -, with no spaces"
    if SLUG in pattern:
        return "must be 1 to 64 lower-case letters, digits or hyphens, and not begin with a hyphen"
    return "is not in the form that its description gives"


class Result(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    def memory_ids(self) -> list[str]:
        """The `id` of this result, then that of every result inside it."""
        found: list[str] = []
        values = vars(self)
        for name in _fields_with_ids(type(self)):
            value = values[name]
            if name == "id" and isinstance(value, str) and MEMORY_ID.fullmatch(value):
                found.insert(0, value)
            elif value:
                for part in value if isinstance(value, list) else [value]:
                    if isinstance(part, Result):
                        found += part.memory_ids()
        return found


@cache
def _fields_with_ids(kind: type[Result]) -> list[str]:
    return [
        name
        for name, field in kind.model_fields.items()
        if name == "id" or _may_hold_result(field.annotation)
    ]


def _may_hold_result(annotation: object) -> bool:
    if annotation is Any or isinstance(annotation, TypeVar):
        return True
    if parts := get_args(annotation):
        return any(map(_may_hold_result, parts))
    return isinstance(annotation, type) and (issubclass(annotation, BaseModel) or annotation is object)


ArgumentsT = TypeVar("ArgumentsT", bound=Arguments)
ResultT = TypeVar("ResultT", bound=Result)


@dataclass(frozen=True, eq=False)
class Operation(Generic[ArgumentsT, ResultT]):
    name: str
    description: str
    arguments: type[ArgumentsT]
    result: type[ResultT]
    service: str
    role: Role
    toolset: str
    effect: Literal["reads", "adds", "destroys"]
    idempotent: bool = True
    """Whether a second identical call changes nothing more, even without an idempotency key."""
    seconds: float = 10
    """How long the gateway waits for the answer."""
    confinable: bool = False
    """Whether its handler keeps a key that is bound to a subject to that subject. If not, such a key is refused."""

    @property
    def is_repeatable(self) -> bool:
        """Whether any call of it is safe to send again, with or without an idempotency key."""
        return self.idempotent or self.effect == "reads"

    def parse(self, given: dict[str, Any], limits: Limits, *, compact: bool = False) -> ArgumentsT:
        """Only a read takes "" as omitted. Elsewhere that could widen an erasure or a key."""
        self.arguments.check_count(given)
        if self.effect == "reads":
            given = without_blanks(self.arguments, given)
        if compact:
            defaults = compact_defaults(self.arguments)
            given = given | {name: value for name, value in defaults.items() if given.get(name) is None}
        return self.arguments.parse(given, limits)

    def is_open_to(self, caller: Caller) -> bool:
        return caller.has(self.role) and (self.confinable or caller.about is None)

    def authorise(self, caller: Caller) -> None:
        if caller.about is not None and not self.confinable:
            raise FleetmemError(
                "forbidden", f"{self.name} cannot be confined to one subject, and your key is bound to one."
            )
        if not caller.has(self.role):
            raise FleetmemError(
                "forbidden", f"{self.name} needs the role {self.role}; yours is {caller.role}. Ask an admin."
            )
