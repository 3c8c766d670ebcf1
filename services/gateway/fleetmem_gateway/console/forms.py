"""Reads what a browser submits."""

from urllib.parse import parse_qsl

from fleetmem_contracts.errors import FleetmemError

_MAX_FIELDS = 100


def parse(encoded: bytes) -> dict[str, str]:
    """Of a form's body or a query. An empty field counts as omitted."""
    try:
        fields = parse_qsl(encoded.decode(), errors="strict", max_num_fields=_MAX_FIELDS)
    except ValueError:
        raise FleetmemError("invalid", f"A form must be UTF-8, with at most {_MAX_FIELDS} fields.") from None
    # Browsers send every line break as CR LF.
    return {name: value.replace("\r\n", "\n") for name, value in fields}
