"""How what the chat model writes is recognised."""

from fleetmem_contracts.events.memories import Memory

MODEL = "fleetmem-model"
"""The principal under whose name the chat model judges. It can be quarantined like any other."""


def is_profile_summary(memory: Memory) -> bool:
    """The chat model keeps one for each subject. It only repeats its sources, so it is no hit and makes no pairs."""
    return memory.kind == "summary" and memory.author == MODEL and memory.origin == "extracted"
