"""The verdicts of several hooks, made one. Each hook sees only what those before it left."""

from fleetmem_contracts.hooks import HookHit, HookResponse, HookText, HookVerdict

_TEXT = set(HookText.model_fields)


class Chain:
    def __init__(self, hits: list[HookHit]) -> None:
        self.hits = hits
        self._verdicts = {hit.id: HookVerdict(id=hit.id, verdict="kept") for hit in hits}

    @property
    def verdicts(self) -> list[HookVerdict]:
        return list(self._verdicts.values())

    def take(self, response: HookResponse) -> bool:
        """False, and nothing changes, unless there is exactly one verdict for each hit."""
        if sorted(each.id for each in response.verdicts) != sorted(hit.id for hit in self.hits):
            return False
        given = {each.id: each for each in response.verdicts}
        left = []
        for hit in self.hits:
            verdict, earlier = given[hit.id], self._verdicts[hit.id]
            if verdict.verdict != "kept" or (earlier.verdict == "kept" and verdict.rule):
                self._verdicts[hit.id] = verdict
            if verdict.verdict == "redacted":
                left.append(hit.model_copy(update=verdict.model_dump(include=_TEXT)))
            elif verdict.verdict == "kept":
                left.append(hit)
        self.hits = left
        return True
