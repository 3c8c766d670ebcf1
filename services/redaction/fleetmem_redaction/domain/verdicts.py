"""A policy, applied to one set of arguments."""

from collections import Counter
from collections.abc import Container, Mapping

from fleetmem_contracts.events.policies import FINDING_KINDS, Action, FindingKind, Policy
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.labels import LABEL_FIELDS, pseudonym
from fleetmem_contracts.messages import Refusal, ScreenedValue, Unscreened, Use

from .detectors import DETECTORS
from .findings import Finding, merge, replace
from .secrets import find_secrets, find_secrets_under
from .values import Place, rewrite_value

# Where an action cannot be taken, another stands in that keeps the value out of the log.
_INSTEAD: Mapping[Use, Mapping[Action, Action]] = {
    "memory": {},
    "text": {"quarantine": "redact"},
    "stored": {"refuse": "redact"},
    "removal": {"quarantine": "redact", "refuse": "redact"},
    "lookup": {"quarantine": "allow", "refuse": "redact"},
}


def judge(
    given: Unscreened,
    policy: Policy,
    hasher: Hasher,
    tenant: str,
    among: Container[FindingKind] = FINDING_KINDS,
) -> ScreenedValue:
    """`among`: the only findings that it can hold, where that is known."""
    return _Judge(given, policy, hasher, tenant, among).verdict()


class _Judge:
    def __init__(
        self, given: Unscreened, policy: Policy, hasher: Hasher, tenant: str, among: Container[FindingKind]
    ) -> None:
        self._among = among
        self._given = given
        self._policy = policy
        self._hasher = hasher
        self._tenant = tenant
        self._field = ""
        self._redactions: Counter[str] = Counter()
        self._findings: dict[FindingKind, None] = {}
        self._quarantine: FindingKind | None = None
        self._refusal: Refusal | None = None

    def verdict(self) -> ScreenedValue:
        changed = {}
        for field, value in self._given.fields.items():
            self._field = field
            if (clean := rewrite_value(value, Place().inside(field), self._text)) != value:
                changed[field] = clean
        return ScreenedValue(
            changed=changed,
            redactions=self._redactions,
            findings=list(self._findings),
            quarantine=self._quarantine,
            refusal=self._refusal,
        )

    def _text(self, text: str, place: Place) -> str:
        if "secret" in self._among and (
            secrets := merge([*find_secrets(text), *find_secrets_under(place.governing, text)])
        ):
            self._note("secret")
            text = self._redact(text, secrets)
        unwanted: list[Finding] = []
        for kind, detect in DETECTORS.items():
            is_sought = kind in self._among and self._action(kind) != "allow"
            if is_sought and (found := list(detect(text, place.path))):
                self._note(kind)
                unwanted += found if self._action(kind) != "quarantine" else ()
        if not unwanted:
            return text
        redacted = self._redact(text, merge(unwanted))
        return (
            pseudonym(self._hasher, self._tenant, text, redacted) if place.key in LABEL_FIELDS else redacted
        )

    def _redact(self, text: str, findings: list[Finding]) -> str:
        self._redactions.update(finding.kind for finding in findings)
        return replace(text, findings)

    def _note(self, kind: FindingKind) -> None:
        self._findings[kind] = None
        action = self._action(kind)
        if action == "quarantine":
            self._quarantine = self._quarantine or kind
        elif action == "refuse":
            self._refusal = self._refusal or Refusal(field=self._field, finding=kind)

    def _action(self, kind: FindingKind) -> Action:
        given = self._given
        action = self._policy.action(kind, given.origin)
        if self._field in given.names:
            # Redacted, it would be another name. What has such a name already can still be read and removed.
            is_new = action != "allow" and given.use in ("memory", "text")
            return "refuse" if is_new or kind == "secret" else "allow"
        if action == "quarantine" and self._field == "reason":
            # A reason is shown in the history of another memory than the one that would be quarantined.
            return "redact"
        return _INSTEAD[given.use].get(action, action)
