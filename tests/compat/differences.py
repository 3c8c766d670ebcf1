"""What a later version has lost. Each function yields a line for each loss, and none for an addition."""

_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_EXACT = ("pattern", "format", "multipleOf", "uniqueItems")
_ANY_TYPE = ("string", "number", "boolean", "array", "object", "null")


def lost_values(old, new, path=""):
    """Of JSON, in which an object may gain fields and nothing else may change."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            if name in new:
                yield from lost_values(value, new[name], f"{path}/{name}")
            else:
                yield f"{path}/{name} is gone"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from lost_values(*pair, f"{path}/{position}")
    elif old != new:
        yield f"{path} was {old!r}, and is {new!r}"


def lost_inputs(old, new, path=""):
    """Of JSON Schemas: all that was accepted still is, with the same defaults."""
    return _lost(_inlined(old, old), _inlined(new, new), path, _input_rules)


def lost_outputs(old, new, path=""):
    """Of JSON Schemas: every field is still given, with a type that its reader expects."""
    return _lost(_inlined(old, old), _inlined(new, new), path, _output_rules)


def lost_parameters(old, new, path=""):
    """Of a function or a command. Each parameter, by name, has `required`, and what else must stay."""
    yield from lost_values({name: _without_required(each) for name, each in old.items()}, new, path)
    for name, parameter in new.items():
        if parameter["required"] and not old.get(name, {}).get("required"):
            yield f"{path}/{name} is newly required"


def _without_required(parameter):
    return {name: value for name, value in parameter.items() if name != "required"}


def _lost(old, new, path, rules):
    olds, news = _options(old), _options(new)
    if len(olds) > 1 or len(news) > 1:
        if rules is _input_rules:
            yield from _changed_default(old, new, path)
            attempts = [[list(_lost(each, other, path, rules)) for other in news] for each in olds]
        else:
            attempts = [[list(_lost(other, each, path, rules)) for other in olds] for each in news]
        for losses in attempts:
            yield from min(losses, key=len)
        return
    yield from rules(old, new, path)
    if (values := _values(new)) is not None:
        yield from (
            f"{path} has lost the value {each!r}" for each in _values(old) or () if each not in values
        )
    for name, field in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from _lost(field, new["properties"][name], f"{path}/{name}", rules)
        else:
            yield f"{path}/{name} is gone"
    for keyword in ("items", "additionalProperties", "propertyNames"):
        parts = [each.get(keyword) if isinstance(each.get(keyword), dict) else {} for each in (old, new)]
        if any(parts):
            yield from _lost(*parts, f"{path}/*", rules)
    for position, pair in enumerate(
        zip(old.get("prefixItems", ()), new.get("prefixItems", ()), strict=False)
    ):
        yield from _lost(*pair, f"{path}/{position}", rules)


def _input_rules(old, new, path):
    yield from (f"{path} no longer takes {each}" for each in sorted(_types(old) - _types(new)))
    yield from (f"{path}/{each} is newly required" for each in sorted(_required(new) - _required(old)))
    yield from _changed_default(old, new, path)
    narrowed = [
        *(each for each in _UPPER if each in new and new[each] < old.get(each, float("inf"))),
        *(each for each in _LOWER if each in new and new[each] > old.get(each, float("-inf"))),
        *(each for each in _EXACT if each in new and new[each] != old.get(each)),
    ]
    yield from (f"{path}: {each} was {old.get(each)}, and is {new[each]}" for each in narrowed)
    if _values(old) is None and _values(new) is not None:
        yield f"{path} takes only {_values(new)}"
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        yield f"{path} no longer takes other fields"


def _output_rules(old, new, path):
    yield from (f"{path} may now be {each}" for each in sorted(_types(new) - _types(old)))
    yield from (f"{path}/{each} may now be missing" for each in sorted(_required(old) - _required(new)))


def _changed_default(old, new, path):
    if "default" in old and old["default"] != new.get("default"):
        yield f"{path}: the default was {old['default']!r}, and is {new.get('default')!r}"


def _options(schema):
    return schema.get("anyOf") or schema.get("oneOf") or [schema]


def _types(schema):
    declared = schema.get("type", _ANY_TYPE)
    types = {declared} if isinstance(declared, str) else set(declared)
    return types | {"integer"} if "number" in types else types


def _values(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum")


def _required(schema):
    return set(schema.get("required", ()))


def _inlined(part, root, entered=()):
    """With each `$ref` replaced by what it names, so that a model may be renamed."""
    if isinstance(part, list):
        return [_inlined(each, root, entered) for each in part]
    if not isinstance(part, dict):
        return part
    rest = {
        name: _inlined(each, root, entered) for name, each in part.items() if name not in ("$ref", "$defs")
    }
    if "$ref" not in part or part["$ref"] in entered:
        return rest
    named = root["$defs"][part["$ref"].removeprefix("#/$defs/")]
    return _inlined(named, root, (*entered, part["$ref"])) | rest
