"""Redaction of any JSON value, keys included."""

from collections import Counter

from pydantic import JsonValue

from .findings import Detector, merge, replace
from .secrets import find_secrets_under
from .secrets.names import context_of


def redact_value(value: JsonValue, detect: Detector) -> tuple[JsonValue, Counter[str]]:
    """Returns a redacted copy, and how many findings of each kind it had.

    What stands under a key that names a secret is judged as one, whatever `detect` looks for. A number that
    is redacted becomes a string. Keys that redact alike are numbered: `[REDACTED:jwt] (2)`.
    """
    walk = _Walk(detect)
    return walk.value(value, ""), walk.counts


class _Walk:
    def __init__(self, detect: Detector) -> None:
        self._detect = detect
        self.counts: Counter[str] = Counter()

    def value(self, value: JsonValue, name: str) -> JsonValue:
        if isinstance(value, dict):
            return self._object(value, name)
        if isinstance(value, list):
            return [self.value(item, name) for item in value]
        if value is None or isinstance(value, bool):
            return value
        text = str(value)
        redacted = self._text(text, name)
        return value if redacted == text else redacted

    def _text(self, text: str, name: str) -> str:
        findings = merge([*self._detect(text), *find_secrets_under(name, text)])
        self.counts.update(finding.kind for finding in findings)
        return replace(text, findings)

    def _object(self, members: dict[str, JsonValue], outer: str) -> dict[str, JsonValue]:
        result: dict[str, JsonValue] = {}
        uses: Counter[str] = Counter()
        label = members.get("name", members.get("key"))
        for key, value in members.items():
            clean = unique = self._text(key, "")
            while clean != key and (unique in result or unique in members):
                uses[clean] += 1
                unique = f"{clean} ({uses[clean] + 1})"
            # Lists of variables and headers come as {"name": "DB_PASSWORD", "value": ...}.
            name = label if key == "value" and isinstance(label, str) else key
            result[unique] = self.value(value, context_of(name, outer))
        return result
