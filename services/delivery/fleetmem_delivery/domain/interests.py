"""Whether a subscription's filters let something through."""

from collections.abc import Callable
from dataclasses import dataclass

from fleetmem_contracts.events.mail import Postmark, at_least
from fleetmem_contracts.events.memories import Memory
from fleetmem_contracts.events.subscriptions import Subscription
from fleetmem_contracts.events.tasks import Task


@dataclass(frozen=True)
class Interests:
    principal: str
    subscription: Subscription
    hashed: Callable[[str], str]
    """Makes of a label what the subscription holds."""

    def in_memory(self, memory: Memory) -> bool:
        wanted = self.subscription
        return (
            self._in(memory, memory.author)
            and (not wanted.kinds or memory.kind in wanted.kinds)
            and set(wanted.tags) <= set(map(self.hashed, memory.text.tags))
        )

    def in_mail(self, message: Memory) -> bool:
        postmark = Postmark.of(message)
        is_urgent_enough = postmark.priority in at_least(self.subscription.priority)
        return postmark.wake and is_urgent_enough and self._in(message, message.author)

    def in_task(self, task: Task, description: Memory, actor: str) -> bool:
        wanted = self.subscription
        return (
            self._in(description, actor)
            and task.priority in at_least(wanted.priority)
            and (not wanted.states or task.state in wanted.states)
        )

    def in_room(self, room: str | None) -> bool:
        """For mail and tasks. Those between two principals are in no room, and always count."""
        return room is None or not self.subscription.spaces or room in self.subscription.spaces

    def _in(self, memory: Memory, actor: str) -> bool:
        wanted, about = self.subscription, memory.body and memory.body.about
        return (
            self.in_room(memory.space.annex.room if memory.space.annex else None)
            and (wanted.include_own or actor != self.principal)
            and wanted.actor in (None, actor)
            and wanted.about in (None, self.hashed(about) if about else "")
        )
