"""Reads LoCoMo (Maharana et al.) and REALTALK (Lee et al.) files as turns and scored questions."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

_SESSION = re.compile(r"session_(\d+)")
# Evidence is written loosely: "D8:6; D9:17", "D:11:26", "D17;39", "D30:05".
_TURN_ID = re.compile(r"D:?(\d+)[:;](\d+)")
_TIME_FORMATS = ("%I:%M %p on %d %B, %Y", "%d.%m.%Y, %H:%M:%S")
# LoCoMo's fifth category asks about things that were never said.
_SCORED_CATEGORIES = (1, 2, 3, 4)


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    session: str
    speaker: str
    occurred_at: datetime
    content: str


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    category: int
    evidence: frozenset[str]
    """Ids of the turns that answer it. Never empty."""

    def recall(self, found: Iterable[str]) -> float:
        """The share of the evidence among these turn ids."""
        return len(self.evidence.intersection(found)) / len(self.evidence)


@dataclass(frozen=True, slots=True)
class Conversation:
    name: str
    turns: Sequence[Turn]
    questions: Sequence[Question]


def load(path: Path) -> list[Conversation]:
    """The conversations of a LoCoMo file, a REALTALK file, or a folder of such files."""
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    if not files:
        raise ValueError(f"{path} holds no .json file.")
    return [conversation for file in files for conversation in _read(file)]


def _read(file: Path) -> list[Conversation]:
    try:
        data = json.loads(file.read_bytes())
        if isinstance(data, list):
            return [_conversation(each["sample_id"], each["conversation"], each["qa"]) for each in data]
        return [_conversation(file.stem, data, data["qa"])]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{file} is neither a LoCoMo nor a REALTALK file ({error!r}).") from error


def _conversation(name: str, sessions: dict[str, Any], asked: list[dict[str, Any]]) -> Conversation:
    turns = list(_turns(sessions))
    known = {turn.id for turn in turns}
    questions = [
        Question(each["question"], each["category"], evidence)
        for each in asked
        if each["category"] in _SCORED_CATEGORIES
        and (evidence := frozenset(_turn_ids(" ".join(each["evidence"]))) & known)
    ]
    return Conversation(name, turns, questions)


def _turns(sessions: dict[str, Any]) -> Iterator[Turn]:
    for number in sorted(int(match[1]) for key in sessions if (match := _SESSION.fullmatch(key))):
        session = f"session_{number}"
        for turn in sessions[session]:
            content = f"{turn['speaker']}: {turn['text'] if 'text' in turn else turn['clean_text']}"
            if caption := turn.get("blip_caption"):
                content += f" [image: {caption}]"
            occurred_at = _time(turn.get("date_time") or sessions[f"{session}_date_time"])
            (turn_id,) = _turn_ids(turn["dia_id"])
            yield Turn(turn_id, session, turn["speaker"], occurred_at, content)


def _turn_ids(text: str) -> list[str]:
    return [f"D{int(session)}:{int(turn)}" for session, turn in _TURN_ID.findall(text)]


def _time(text: str) -> datetime:
    for pattern in _TIME_FORMATS:
        try:
            return datetime.strptime(text, pattern).replace(tzinfo=UTC)
        except ValueError:
            continue
    raise ValueError(f"unknown form of time: {text}")
