"""Takes away again what the lost events of a damaged log had taken away: keys, members, memories and passages."""

import secrets
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from fleetmem_contracts import subjects
from fleetmem_contracts.events.branches import Branch, Shadow
from fleetmem_contracts.events.documents import PLACE, Document
from fleetmem_contracts.events.envelope import State, StateT
from fleetmem_contracts.events.erasures import Erasure
from fleetmem_contracts.events.keys import Key
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.policies import Policy
from fleetmem_contracts.events.redactions import Redacting, StandIn
from fleetmem_contracts.events.rooms import Member, Room
from fleetmem_contracts.events.rules import Rule
from fleetmem_contracts.events.skills import SigningKey
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.events.subscriptions import Subscriptions
from fleetmem_contracts.ids import space_of
from fleetmem_contracts.printing import literal
from fleetmem_store.codec import decodable, new_event
from fleetmem_store.damage import Damage
from fleetmem_store.domain.copies import COPIED
from fleetmem_store.domain.judging import SERVICE
from fleetmem_store.domain.stored import Stored
from fleetmem_store.port import Records

_REASON = "A change to it was lost from a damaged log."
_HIDING_VERBS = {"superseded", "closed", "retracted", "quarantined", "rejected", ""}
_ENDING_KEYS = {"revoke_key", "revoke_delegated_key", "remove_member", "leave_room"}
_HIDING_NAMED = {"forget", "revise", "correct", "review"}
_HIDING_UNNAMED = {
    *("erase_memories", "quarantine_principal", "apply_policy", "revoke_skill"),
    *("merge_branch", "drop_branch", "resolve_overlaps", "forget_document"),
}
_CHANGING = {"put_document", "update_memory", "set_policy"}
_SETTINGS = {Policy.aggregate: "the policy", Room.aggregate: "a room", SigningKey.aggregate: "a signing key"}


@dataclass(frozen=True)
class Task:
    """What was lost, and only a user can repeat."""

    tenant: str
    detail: str


@dataclass
class Outcome:
    """What was done, or in a dry run would be."""

    lost: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    to_do: list[Task] = field(default_factory=list)


class Withdrawals:
    def __init__(self, log: Records, dry_run: bool) -> None:
        self.outcome = Outcome()
        self._log = log
        self._dry_run = dry_run
        self._now = datetime.now(UTC)
        self._request = secrets.token_hex(16)
        self._keyless: set[str] = set()
        """Tenants that lost a revocation, of a key that is not known."""
        self._held: set[str] = set()
        """Tenants that lost a change which hid memories that are not known."""
        self._copies: dict[str, dict[int, StandIn]] = {}

    async def repeat(self, damage: Damage) -> None:
        lost: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for event in damage.events:
            lost[event.subject][event.seq] = event.verb
        for subject, verbs in lost.items():
            await self._withdraw_again(subject, verbs)
            await self._redact_again(subject, verbs)
        for call in damage.calls:
            if call.operation in _ENDING_KEYS:
                # An operator's call is recorded in its own tenant, whichever it was about.
                self._keyless.add("*" if await self._has_operator(call.tenant) else call.tenant)
            elif call.operation in _HIDING_NAMED and call.memories:
                # A revision names the memory that it replaced first, and then the new one.
                named = call.memories[:1] if call.operation == "revise" else call.memories
                for subject in filter(None, (subjects.memory(call.tenant, each) for each in named)):
                    await self._retract(subject, {"quarantined"})
            elif call.operation in _HIDING_NAMED | _HIDING_UNNAMED:
                self._held.add("*" if await self._has_operator(call.tenant) else call.tenant)
            elif call.operation in _CHANGING:
                named_call = " ".join([call.operation, *call.memories[:1]])
                self._ask(
                    call.tenant, f"Repeat the last {named_call}. Until then, what it replaced counts again."
                )
        for tenant in ["*"] if damage.is_blind or "*" in self._keyless else self._keyless:
            for subject in await self._log.subjects(Key.subject(tenant, "*")):
                await self._revoke(subject)
        for tenant in ["*"] if damage.is_blind or "*" in self._held else self._held:
            await self._hold_authors(tenant)

    async def _withdraw_again(self, subject: str, verbs: dict[int, str]) -> None:
        """Each event holds the whole state, so a later one that is still there makes up for those before it."""
        aggregate, tenant = subjects.aggregate_of(subject)
        last = await self._log.last(subject)
        later = {verb for seq, verb in verbs.items() if last is None or seq > last.seq}
        match aggregate:
            case Key.aggregate if "revoked" in verbs.values():
                await self._revoke(subject)
            case Memory.aggregate if "erased" in later:
                await self._erase(subject)
            case Memory.aggregate if later & _HIDING_VERBS or await self._has_lost_text(subject, verbs):
                await self._retract(subject, later)
            case Memory.aggregate if "updated" in verbs.values():
                identity = subjects.memory_in(subject)
                self._ask(tenant, f"Check the tags, metadata and expiry of {identity}. An update was lost.")
            case Document.aggregate if later - {"opened"}:
                await self._withdraw_document(subject, is_forgotten="forgotten" in later)
            case _ if aggregate in _SETTINGS and later:
                self._ask(tenant, f"A change to {_SETTINGS[aggregate]} was lost. Make it again.")
            case Member.aggregate if "removed" in later:
                await self._remove(subject)
            case Erasure.aggregate if later:
                if begun := await self._last(Erasure, subject):
                    await self._append(subject, "requested", begun.state, "resumed")
                elif later == {"requested"}:
                    self._held.add(tenant)
            case Subscriptions.aggregate if later - {"added"}:
                if (present := await self._last(Subscriptions, subject)) and present.state.current:
                    await self._append(subject, "removed", present.state.replace(current=[]))
            case Rule.aggregate if "imposed" in verbs.values():
                self._held.add(tenant)
            case Branch.aggregate if "dropped" in later:
                if branch := await self._last(Branch, subject):
                    await self._append(subject, "dropped", branch.state.replace(ancestors=[]))
            case Shadow.aggregate if "cast" in later:
                await self._append(
                    subject, "cast", Shadow(memory=subject.rpartition(".")[2], hidden=True), "hidden"
                )

    async def _withdraw_document(self, subject: str, *, is_forgotten: bool) -> None:
        """Which passages the lost version had retired is not known, so all are. A put brings them back."""
        if (stored := await self._last(Document, subject)) is None:
            return
        document, tenant = stored.state, stored.event.tenant
        emptied = document.replace(author=SERVICE, at=self._now, version=document.version + 1, passages=[])
        if is_forgotten:
            await self._append(subject, "forgotten", emptied.replace(life=document.life + 1, retired={}))
            return
        emptied = emptied.replace(digest="", retired=dict.fromkeys(document.passages))
        await self._append(subject, "put", emptied, "retired every passage of")
        named = await self._name_of(tenant, document)
        self._ask(tenant, f"Put {named} again. Its latest version was lost, and none is served until then.")

    async def _name_of(self, tenant: str, document: Document) -> str:
        for key in document.passages:
            subject = Memory.subject(tenant, key)
            for memory in reversed([each.state for each in await self._events(subject)]):
                if memory.body and isinstance(place := memory.body.metadata.get(PLACE), dict):
                    return f"the document {literal(place.get('name'))} in {literal(memory.space.name)}"
        return f"the document {document.id}"

    async def _redact_again(self, subject: str, verbs: dict[int, str]) -> None:
        """Where the redacted copy is still there, it is read again. Otherwise the memory is hidden."""
        aggregate, tenant = subjects.aggregate_of(subject)
        match aggregate:
            case Redacting.aggregate:
                await self._append(subject, "begun", Redacting(), "resumed")
            case StandIn.aggregate:
                if stand_in := (await self._stand_ins(tenant)).get(int(subject.rpartition(".")[2])):
                    await self._append(subject, "named", stand_in, f"redacted {stand_in.memory} by")
            case Memory.aggregate if COPIED in verbs.values():
                await self._retract(subject, set())
                self._ask(
                    tenant,
                    f"The redaction of {subjects.memory_in(subject)} was lost, so it is retracted. "
                    "Call apply_policy before you restore it. If its text is gone, store that again.",
                )

    async def _stand_ins(self, tenant: str) -> dict[int, StandIn]:
        """For each event that has a copy, what names the latest."""
        if tenant not in self._copies:
            found = self._copies[tenant] = {}
            async for record in self._log.scan(subjects.aggregate(Memory.aggregate, tenant, ">")):
                if (copy := decodable(Memory, record)) and (original := copy.state.original):
                    previous = int(original.previous)
                    found[original.seq] = StandIn(memory=copy.state.id, by=copy.seq, previous=previous)
        return self._copies[tenant]

    def _ask(self, tenant: str, detail: str) -> None:
        if (task := Task(tenant, detail)) not in self.outcome.to_do:
            self.outcome.to_do.append(task)

    async def _has_operator(self, tenant: str) -> bool:
        keys = [await self._last(Key, each) for each in await self._log.subjects(Key.subject(tenant, "*"))]
        return any(key and key.state.role == "operator" for key in keys)

    async def _has_lost_text(self, subject: str, lost: dict[int, str]) -> bool:
        stored = await self._last(Memory, subject)
        return stored is not None and stored.state.body_seq in lost

    async def _revoke(self, subject: str) -> None:
        if (key := await self._last(Key, subject)) and key.state.revoked_at is None:
            await self._append(subject, "revoked", key.state.replace(revoked_at=self._now))

    async def _remove(self, subject: str) -> None:
        *_, principal, space = subject.split(".")
        present = await self._last(Member, subject)
        member = (
            present.state
            if present
            else Member(space=Space(id=space, name="", owner=None), principal=principal)
        )
        await self._append(subject, "removed", member.replace(access=None, removed=True))

    async def _retract(self, subject: str, verbs: set[str]) -> None:
        """`restore` undoes this. A reviewer's verdict stays with it."""
        events = [each for each in await self._events(subject) if not each.state.original]
        if (stored := events[-1] if events else None) and not stored.state.is_forgotten:
            memory = stored.state
            trust = next((each for each in ("rejected", "quarantined") if each in verbs), memory.trust)
            changes = {"trust": trust, "reason": _REASON, "body_seq": memory.body_seq or stored.seq}
            await self._append(subject, "retracted", memory.replace(status="retracted", **changes))

    async def _erase(self, subject: str) -> None:
        """Hides it now. Ingest sees the erasure through once it runs, with all that was derived."""
        identity, tenant = subjects.memory_in(subject), subjects.aggregate_of(subject)[1]
        erasure = Erasure(
            id=f"e_{secrets.token_hex(12)}",
            requested_by=SERVICE,
            requested_at=self._now,
            memory=identity,
            before=await self._log.head(),
        )
        present = await self._last(Memory, subject)
        tombstone = Memory(
            id=identity,
            space=present.state.space if present else Space(id=space_of(identity), name="", owner=None),
            kind="note",
            author=present.state.author if present else "",
            origin="agent",
            importance=0,
            occurred_at=self._now,
            recorded_at=self._now,
            valid_from=self._now,
            status="erased",
            erasure=erasure.id,
        )
        await self._append(Erasure.subject(tenant, erasure.id), "requested", erasure)
        await self._append(subject, "erased", tombstone)

    async def _hold_authors(self, tenants: str) -> None:
        """Quarantines all that they wrote, in a way that `release_principal` undoes."""
        authors = set()
        async for record in self._log.scan(subjects.aggregate(Memory.aggregate, tenants, ">")):
            if (stored := decodable(Memory, record)) and stored.state.author:
                authors.add((stored.event.tenant, stored.state.author))
        for tenant, author in sorted(authors):
            rule = Rule(principal=author, since=datetime.fromtimestamp(0, UTC))
            await self._append(
                subjects.aggregate(Rule.aggregate, tenant), "imposed", rule, f"quarantined {author} in"
            )

    async def _events(self, subject: str) -> list[Stored[Memory]]:
        return [stored async for record in self._log.scan(subject) if (stored := decodable(Memory, record))]

    async def _last(self, kind: type[StateT], subject: str) -> Stored[StateT] | None:
        record = await self._log.last(subject)
        if record is None:
            # In a dry run the last record may still be there, unreadable, and NATS then gives none.
            async for each in self._log.scan(subject):
                record = each
        return decodable(kind, record) if record else None

    async def _append(self, subject: str, verb: str, state: State, told: str | None = None) -> None:
        self.outcome.done.append(f"{told or verb} {subject}")
        if self._dry_run:
            return
        previous = last.seq if (last := await self._log.last(subject)) else 0
        event = new_event(
            verb,
            state.for_log(),
            tenant=subjects.aggregate_of(subject)[1],
            actor=SERVICE,
            request_id=self._request,
            time=self._now,
            previous=previous,
        )
        await self._log.append(subject, event.model_dump_json().encode(), previous)
