"""Judges a history. Each rule yields its violations, with the evidence."""

from collections import Counter, defaultdict

WRITES = ("remember", "revise")
_NEVER = float("inf")


class _Facts:
    def __init__(self, calls, survey):
        self.calls, self.survey = calls, survey
        self.written = {}
        """By id: the first acknowledged write."""
        self.forgotten, self.forget_began, self.revision_began = {}, {}, {}
        self.owners = {}
        """By text, acknowledged or not."""
        for call in sorted(calls, key=lambda call: call.ended):
            if call.operation in WRITES:
                self.owners[call.arguments["content"]] = call.tenant
                if call.acknowledged:
                    self.written.setdefault(call.result["id"], call)
            target = call.arguments.get("id")
            if call.operation in ("forget", "revise") and not self.is_foreign(call):
                began = self.forget_began if call.operation == "forget" else self.revision_began
                began[target] = min(call.began, began.get(target, _NEVER))
                if call.operation == "forget" and call.acknowledged:
                    self.forgotten.setdefault(target, call.ended)

    def is_foreign(self, call):
        write = self.written.get(call.arguments.get("id"))
        return write is not None and write.tenant != call.tenant


def _lost(facts):
    listed = {memory["id"]: memory for memories in facts.survey.listed.values() for memory in memories}
    for id_, write in facts.written.items():
        if id_ not in facts.forget_began and listed.get(id_, {}).get("content") != write.arguments["content"]:
            yield f"{id_} was acknowledged at {write.ended:.2f}, and is gone"
        old = listed.get(write.arguments.get("id"))
        if old and old["superseded_by"] != id_:
            yield f"{old['id']} was revised to {id_}, and names {old['superseded_by']}"
    for call in facts.calls:
        if call.status == 404 and call.arguments.get("id") in facts.written and not facts.is_foreign(call):
            yield f"{call.operation} did not find {call.arguments['id']} at {call.ended:.2f}"


def _doubled(facts):
    texts = Counter(memory["content"] for memories in facts.survey.listed.values() for memory in memories)
    yield from (f"{text!r} is held {count} times" for text, count in texts.items() if count > 1)
    for (id_, verb), count in facts.survey.events.items():
        if count > 1:
            yield f"{id_} was {verb} {count} times"
    ids = defaultdict(set)
    for call in facts.calls:
        if call.operation in WRITES and call.acknowledged:
            ids[call.arguments["idempotency_key"]].add(call.result["id"])
    yield from (f"one request gave {sorted(given)}" for given in ids.values() if len(given) > 1)


def _served_after_forget(facts):
    for call in facts.calls:
        for memory in call.served:
            if call.began > (when := facts.forgotten.get(memory["id"], _NEVER)):
                yield f"{memory['id']} was forgotten at {when:.2f}, and served by {call.operation} at {call.began:.2f}"


def _across_tenants(facts):
    for call in facts.calls:
        if facts.is_foreign(call) and call.status not in (0, 404, 503):
            yield f"{call.operation} of another tenant's {call.arguments['id']} answered {call.status}"
        for memory in call.served:
            if (owner := facts.owners.get(memory["content"], call.tenant)) != call.tenant:
                yield f"{call.operation} gave {call.tenant} a memory of {owner}: {memory['id']}"


def _stale(facts):
    """A recall of a memory's own label finds it, or says that it is degraded."""
    labelled = {(write.tenant, write.label): id_ for id_, write in facts.written.items()}
    for call in facts.calls:
        id_ = labelled.get((call.tenant, call.arguments.get("query")))
        if id_ and call.acknowledged and not call.result["degraded"]:
            changed = min(facts.forget_began.get(id_, _NEVER), facts.revision_began.get(id_, _NEVER))
            current = facts.written[id_].ended < call.began and call.ended < changed
            if current and id_ not in [memory["id"] for memory in call.served]:
                yield f"a recall at {call.began:.2f} missed {id_}, and reported no lag"


def _unexplained(facts):
    """Nothing in the workload deserves a refusal, and every write is retried until the cluster is well."""
    for call in facts.calls:
        allowed = (200, 404) if "idempotency_key" in call.arguments else (200, 404, 0, 503)
        if call.status not in allowed and not facts.is_foreign(call):
            yield f"{call.operation} {call.arguments} ended with {call.status} {call.result}"


def _not_erased(facts):
    yield from (f"{id_} is still being erased" for id_ in facts.survey.erasing)
    erased = {facts.written[call.arguments["id"]].label for call in facts.calls if call.erases}
    for server, labels in facts.survey.on_disk.items():
        yield from (f"{label} is in the stream files of {server}" for label in sorted(erased & labels))


def _audit(facts):
    for tenant, verdict in facts.survey.audits.items():
        if not verdict["ok"] or not verdict["records"]:
            yield f"{tenant}: {verdict}"


def _rebuilt(facts):
    listed = {memory["id"] for memories in facts.survey.listed.values() for memory in memories}
    for arm, before in facts.survey.indexed.items():
        after = facts.survey.rebuilt[arm]
        for id_ in sorted(before.keys() | after.keys() | listed):
            if before.get(id_) != after.get(id_) or id_ not in after:
                yield f"the {arm} index had {id_} as {before.get(id_)}, and rebuilt as {after.get(id_)}"


RULES = {
    "lost": _lost,
    "doubled": _doubled,
    "served after forget": _served_after_forget,
    "across tenants": _across_tenants,
    "stale without saying so": _stale,
    "unexplained refusal": _unexplained,
    "not erased": _not_erased,
    "audit": _audit,
    "rebuilt index differs": _rebuilt,
}


def check(calls, survey):
    facts = _Facts(calls, survey)
    return {name: list(rule(facts)) for name, rule in RULES.items()}
