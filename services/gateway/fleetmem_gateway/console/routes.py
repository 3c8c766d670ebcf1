"""Which pages there are."""

from functools import partial
from typing import Any, NamedTuple

from fleetmem_contracts.operations.audit import QUERY_AUDIT
from fleetmem_contracts.operations.base import Operation
from fleetmem_contracts.operations.documents import LIST_DOCUMENTS
from fleetmem_contracts.operations.health import MEMORY_ACTIVITY
from fleetmem_contracts.operations.keys import LIST_KEYS
from fleetmem_contracts.operations.overlaps import LIST_OVERLAPS
from fleetmem_contracts.operations.policy import GET_POLICY
from fleetmem_contracts.operations.profiles import PROFILE
from fleetmem_contracts.operations.quotas import GET_USAGE
from fleetmem_contracts.operations.reading import RECALL
from fleetmem_contracts.operations.review import REVIEW_QUEUE, SEARCH_TENANT
from fleetmem_contracts.operations.rooms import LIST_ROOMS
from fleetmem_contracts.operations.skills import LIST_SKILLS
from fleetmem_gateway.console.actions import ACTIONS
from fleetmem_gateway.console.page_context import Page
from fleetmem_gateway.console.pages import (
    acting,
    audit,
    directory,
    documents,
    health,
    limits,
    memory,
    overlaps,
    policy,
    privacy,
    profiles,
    review,
    search,
    skills,
)


class Section(NamedTuple):
    """An entry of the menu, for those who may call `needs`."""

    name: str
    page: Page
    needs: Operation[Any, Any]


HOME = "memories"
SECTIONS = (
    Section(HOME, search.memories, RECALL),
    Section("profiles", profiles.profile, PROFILE),
    Section("documents", documents.documents, LIST_DOCUMENTS),
    Section("overlaps", overlaps.overlaps, LIST_OVERLAPS),
    Section("find", search.find, SEARCH_TENANT),
    Section("review", review.queue, REVIEW_QUEUE),
    Section("privacy", privacy.privacy, SEARCH_TENANT),
    Section("audit", audit.trail, QUERY_AUDIT),
    Section("rooms", directory.rooms, LIST_ROOMS),
    Section("skills", skills.skills, LIST_SKILLS),
    Section("keys", directory.keys, LIST_KEYS),
    Section("policy", policy.policy, GET_POLICY),
    Section("limits", limits.limits, GET_USAGE),
    Section("health", health.health, MEMORY_ACTIVITY),
)
PAGES: dict[tuple[str, str], Page] = {
    **{("GET", section.name): section.page for section in SECTIONS},
    ("GET", "memory"): memory.memory,
    ("GET", "memory/served"): memory.served,
    ("GET", "document"): documents.document,
    ("GET", "erasure"): privacy.erasure,
    ("GET", "save/receipt"): privacy.receipt,
    ("GET", "save/export"): privacy.export,
    ("GET", "room"): directory.room,
    ("GET", "skill"): skills.skill,
    ("POST", "policy"): policy.change,
    **{("GET", f"do/{name}"): partial(acting.confirm, name) for name in ACTIONS},
    **{("POST", f"do/{name}"): partial(acting.perform, name) for name in ACTIONS},
}
