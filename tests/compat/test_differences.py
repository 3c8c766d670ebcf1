"""The comparisons find each kind of break, and pass each kind of addition."""

import pytest

from tests.compat.differences import lost_inputs, lost_outputs, lost_parameters, lost_values

TEXT, NULL = {"type": "string"}, {"type": "null"}


def fields(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def behind_a_reference(name, schema):
    return {"items": {"$ref": f"#/$defs/{name}"}, "$defs": {name: schema}}


@pytest.mark.parametrize(
    ("lost", "less", "more"),
    [
        (lost_values, {"a": [{"b": 1}]}, {"a": [{"b": 1, "c": None}]}),
        (lost_inputs, fields(a=TEXT), fields(a=TEXT, b=TEXT)),
        (lost_inputs, fields(["a"], a=TEXT), fields(a=TEXT)),
        (lost_inputs, {"maxLength": 5}, {"maxLength": 6}),
        (lost_inputs, {"maxItems": 5}, {}),
        (lost_inputs, {"minimum": 1}, {"minimum": 0}),
        (lost_inputs, {"pattern": "a"}, {}),
        (lost_inputs, {"const": "a"}, {"enum": ["a", "b"]}),
        (lost_inputs, {"enum": ["a"]}, {}),
        (lost_inputs, {"type": "integer"}, {"type": "number"}),
        (lost_inputs, TEXT, {"anyOf": [TEXT, NULL]}),
        (lost_inputs, {"additionalProperties": False}, {}),
        (lost_inputs, behind_a_reference("Old", fields()), behind_a_reference("New", fields(a=TEXT))),
        (lost_outputs, fields(["a"], a=TEXT), fields(["a", "b"], a=TEXT, b=TEXT)),
        (lost_outputs, fields(a=TEXT), fields(["a"], a=TEXT)),
        (lost_outputs, {"type": ["string", "null"]}, TEXT),
        (lost_outputs, {"anyOf": [TEXT, NULL]}, TEXT),
        (lost_outputs, {"anyOf": [fields(), NULL]}, {"anyOf": [fields(a=TEXT), NULL]}),
        (lost_parameters, {}, {"a": {"required": False}}),
        (lost_parameters, {"a": {"required": True}}, {"a": {"required": False, "default": 1}}),
    ],
)
def test_a_change_passes_in_one_direction_only(lost, less, more):
    assert list(lost(less, more)) == []
    assert list(lost(more, less)) != []


@pytest.mark.parametrize(
    ("lost", "old", "new"),
    [
        (lost_values, {"a": 1}, {"a": 2}),
        (lost_values, [1], [1, 2]),
        (lost_inputs, {"default": 1}, {"default": 2}),
        (lost_inputs, {"anyOf": [TEXT, NULL], "default": None}, {"anyOf": [TEXT, NULL], "default": ""}),
        (lost_inputs, fields(), fields(["a"], a=TEXT)),
        (lost_parameters, {}, {"a": {"required": True}}),
        (lost_parameters, {"a": {"required": True, "position": 0}}, {"a": {"required": True, "position": 1}}),
    ],
)
def test_a_break_is_found(lost, old, new):
    assert list(lost(old, new)) != []
