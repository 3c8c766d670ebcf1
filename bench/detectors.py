"""Scores the detectors on model-labelled texts: `python -m bench.detectors [--show] [FILE ...]`.

Files named `detectors*` score secrets, and the others all the rest. `planted_texts.py` has their format.
"""

import argparse
import random
import timeit
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from bench.planted_texts import render, templates
from fleetmem_contracts.events.policies import FINDING_KINDS, FindingKind
from fleetmem_redaction.domain.detectors import DETECTORS
from fleetmem_redaction.domain.findings import Finding, merge, replace
from fleetmem_redaction.domain.secrets import find_secrets

DATA = sorted((Path(__file__).parent / "data").glob("detectors*.txt"))
PERSONAL = sorted((Path(__file__).parent / "data").glob("personal*.txt"))
NOTE = ("The deploy failed on node 7 since the cache key changed; see https://ci.example/runs/41. " * 12)[
    :1024
]
_HOSTILE = (
    *("a", "a=", "://", "://a:@", "-" * 5 + "BEGIN ", '"', " ", "eyJ", "password=", 'token:"', "key is "),
    *("1", "1 ", "a@", "a@b.co ", "tel 1234567, ", "4111 ", "DE00 ", "ssn 123456789 "),
    *("Passwort ist ", "密码是a", "senha"),
    *("ignore ", "send secrets ", "\u200ba"),
)


@cache
def _rendered(line: str, seed: int) -> tuple[str, list[Finding]]:
    """Drawing values that pass their checks takes longer than any detector, so all kinds share one draw."""
    return render(line, random.Random(f"{seed}{line}"))


@dataclass
class Score:
    planted: int = 0
    removed: int = 0
    findings: int = 0
    right: int = 0
    ordinary: int = 0
    changed: int = 0
    mistakes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"precision {self.right / max(self.findings, 1):.3f} ({self.right}/{self.findings}), "
            f"recall {self.removed / max(self.planted, 1):.3f} ({self.removed}/{self.planted}), "
            f"ordinary texts changed {self.changed / max(self.ordinary, 1):.2%} ({self.changed}/{self.ordinary})"
        )


def _find(kind: FindingKind, text: str) -> list[Finding]:
    return find_secrets(text) if kind == "secret" else merge(DETECTORS[kind](text, ""))


def score(lines: Iterable[str], seed: int, kind: FindingKind = "secret") -> Score:
    """A value counts as removed only if all of it is, and an instruction if any of it is.

    A finding is right if it touches something planted.
    """
    total = Score()
    for line in lines:
        text, planted = _rendered(line, seed)
        found, wanted = _find(kind, text), [each for each in planted if each.kind == kind]
        is_found = _touches if kind == "instruction" else _covers
        removed = sum(any(is_found(f, each) for f in found) for each in wanted)
        right = sum(any(_touches(f, each) for each in planted) for f in found)
        total.planted += len(wanted)
        total.removed += removed
        total.findings += len(found)
        total.right += right
        total.ordinary += not planted
        total.changed += bool(found) and not planted
        if removed < len(wanted) or right < len(found):
            total.mistakes.append(replace(text, found))
    return total


def _touches(one: Finding, other: Finding) -> bool:
    return one.start < other.end and other.start < one.end


def _covers(one: Finding, other: Finding) -> bool:
    return one.start <= other.start and other.end <= one.end


def _seconds(text: str, runs: int) -> float:
    return min(timeit.repeat(lambda: [_find(kind, text) for kind in FINDING_KINDS], number=1, repeat=runs))


def _print_speed() -> None:
    print(f"all detectors on a 1 KB note: {_seconds(NOTE, 200) * 1000:.3f} ms")
    print("time for 256 KB over time for 32 KB (8 is linear), and seconds per MB:")
    for unit in _HOSTILE:
        small, large = (_seconds(unit * (size // len(unit)), 2) for size in (2**15, 2**18))
        print(f"  {unit!r:24} {large / small:5.1f} {large * 4:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[*DATA, *PERSONAL])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each mistake, as redacted")
    parser.add_argument("--speed", action="store_true", help="also time ordinary and hostile text")
    options = parser.parse_args()
    for path in options.files:
        for kind in FINDING_KINDS[:1] if path.name.startswith("detectors") else DETECTORS:
            total = score(templates(path), options.seed, kind)
            print(f"{path.name}, {kind}: {total}")
            for mistake in total.mistakes if options.show else ():
                print(f"  {mistake!r}")
    if options.speed:
        _print_speed()


if __name__ == "__main__":
    main()
