"""The detector for each finding that a policy may allow. Secrets, which it may not, are apart."""

from collections.abc import Callable, Iterable

from fleetmem_contracts.events.policies import FindingKind

from .findings import Finding
from .hidden import find_hidden
from .instructions import find_instructions
from .personal.contacts import find_emails, find_phones
from .personal.national_ids import find_national_ids
from .personal.payments import find_cards, find_ibans

# Each takes a text and its field's name. The most telling come first, since the first names an overlap.
DETECTORS: dict[FindingKind, Callable[[str, str], Iterable[Finding]]] = {
    "iban": find_ibans,
    "card": find_cards,
    "national_id": find_national_ids,
    "email": find_emails,
    "phone": find_phones,
    "instruction": find_instructions,
    "hidden": find_hidden,
}
