"""Scores the secret detector on model-labelled texts: `python -m bench.detectors [--show] [FILE ...]`.

A file has one text a line, with `⏎` for a line break. `«shape»` is a secret and `‹shape›` a harmless value;
both are generated from a seed. A shape is a name in SHAPES, or a literal with runs such as `{hex:32}`.
"""

import argparse
import base64
import random
import re
import string
import timeit
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fleetmem_redaction.domain.findings import replace
from fleetmem_redaction.domain.secrets import find_secrets

DATA = sorted((Path(__file__).parent / "data").glob("detectors*.txt"))
_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "alnum": _ALNUM,
    "url": _ALNUM + "-_",
    "b64": _ALNUM + "+/",
    "b32": string.ascii_uppercase + "234567",
    "hex": "0123456789abcdef",
    "digit": string.digits,
    "lower": string.ascii_lowercase,
    "sign": "!@#%^*",
    "word": ["marmot", "quartz", "lantern", "walnut", "falcon", "cobalt", "juniper", "tundra"],
    "Word": ["Otter", "Maple", "Comet", "Winter", "Harbor", "Pixel"],
}
_DASHES = "-" * 5
_PEM = f"{_DASHES}BEGIN RSA PRIVATE KEY{_DASHES}\n{{b64:64}}\n{{b64:64}}\n{{b64:64}}"
_PEM_END = f"\n{{b64:22}}==\n{_DASHES}END RSA PRIVATE KEY{_DASHES}"
# Secrets that need no context.
PROVIDERS = {
    "aws": "AKIA{b32:16}",
    "github": "ghp_{alnum:36}",
    "github_pat": "github_pat_{alnum:22}_{alnum:59}",
    "gitlab": "glpat-{url:20}",
    "slack": "xoxb-{digit:12}-{digit:13}-{alnum:24}",
    "stripe": "sk_live_{alnum:24}",
    "openai": "sk-proj-{url:120}",
    "openai_old": "sk-{alnum:48}",
    "anthropic": "sk-ant-api03-{url:93}AA",
    "google": "AIza{url:35}",
    "azure": "{alnum:3}8Q~{url:34}",
    "npm": "npm_{alnum:36}",
    "pypi": "pypi-AgE{url:90}",
    "huggingface": "hf_{alnum:34}",
    "sendgrid": "SG.{url:22}.{url:43}",
    "twilio": "SK{hex:32}",
    "vault": "hvs.{url:90}",
    "nats": "SUA{b32:55}",
    "telegram": "{digit:10}:AA{url:33}",
    "fleetmem": "fmk_{word:1}_a-b_{hex:16}_{hex:48}",
    "invite": "fmi_{hex:48}",
    "jwt": "eyJ{url:33}.eyJ{url:60}.{url:43}",
    "pem": _PEM + _PEM_END,
    "pem_escaped": (_PEM + _PEM_END).replace("\n", "\\n"),
    "pem_cut": _PEM,
}
SHAPES = PROVIDERS | {
    "pw": "{Word:1}{sign:1}{word:1}{digit:2}",
    "simple": "{word:1}{digit:3}",
    "plain": "{word:2}",
    "token": "{alnum:32}",
    "hex": "{hex:32}",
    "commit": "{hex:40}",
    "uuid": "{hex:8}-{hex:4}-4{hex:3}-a{hex:3}-{hex:12}",
}


def generate(shape: str, rng: random.Random) -> str:
    if shape == "basic":
        return base64.b64encode(generate("{word:1}:{alnum:12}", rng).encode()).decode()
    return re.sub(
        r"\{(\w+):(\d+)\}",
        lambda run: "".join(rng.choices(_ALPHABETS[run[1]], k=int(run[2]))),
        SHAPES.get(shape, shape),
    )


def render(template: str, rng: random.Random) -> tuple[str, list[range]]:
    """The text, and where its secrets are."""
    text, secrets = "", []
    for piece in re.split("(«.*?»|‹.*?›)", template.replace("⏎", "\n")):
        value = generate(piece[1:-1], rng) if piece.startswith(("«", "‹")) else piece
        if piece.startswith("«"):
            secrets.append(range(len(text), len(text) + len(value)))
        text += value
    return text, secrets


def templates(path: Path) -> Iterator[str]:
    return (line for line in path.read_text("utf-8").split("\n") if line and not line.startswith("## "))


@dataclass
class Score:
    secrets: int = 0
    removed: int = 0
    findings: int = 0
    right: int = 0
    ordinary: int = 0
    changed: int = 0
    mistakes: list[str] = field(default_factory=list)


def score(lines: Iterable[str], seed: int) -> Score:
    """A secret counts as removed only if all of it is; a finding is right if it touches a secret."""
    total = Score()
    for line in lines:
        text, secrets = render(line, random.Random(f"{seed}{line}"))
        found = find_secrets(text)
        removed = sum(any(f.start <= s.start and s.stop <= f.end for f in found) for s in secrets)
        right = sum(any(f.start < s.stop and s.start < f.end for s in secrets) for f in found)
        total.secrets += len(secrets)
        total.removed += removed
        total.findings += len(found)
        total.right += right
        total.ordinary += not secrets
        total.changed += bool(found) and not secrets
        if removed < len(secrets) or right < len(found):
            total.mistakes.append(replace(text, found))
    return total


def _seconds(text: str, runs: int) -> float:
    return min(timeit.repeat(partial(find_secrets, text), number=1, repeat=runs))


def _print_speed() -> None:
    note = "The deploy failed on node 7 since the cache key changed; see https://ci.example/runs/41. " * 12
    print(f"1 KB note: {_seconds(note[:1024], 200) * 1000:.3f} ms")
    print("time for 256 KB over time for 32 KB (8 is linear), and seconds per MB:")
    units = [
        "a",
        "a=",
        "://",
        "://a:@",
        f"{_DASHES}BEGIN ",
        '"',
        " ",
        "eyJ",
        "password=",
        'token:"',
        "key is ",
    ]
    for unit in units:
        small, large = (_seconds(unit * (size // len(unit)), 2) for size in (2**15, 2**18))
        print(f"  {unit!r:16} {large / small:5.1f} {large * 4:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=DATA)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each mistake, as redacted")
    parser.add_argument("--speed", action="store_true", help="also time ordinary and hostile text")
    options = parser.parse_args()
    for path in options.files:
        s = score(templates(path), options.seed)
        print(
            f"{path.name}: precision {s.right / max(s.findings, 1):.3f} ({s.right}/{s.findings}), "
            f"recall {s.removed / max(s.secrets, 1):.3f} ({s.removed}/{s.secrets}), "
            f"ordinary texts changed {s.changed / max(s.ordinary, 1):.2%} ({s.changed}/{s.ordinary})"
        )
        for mistake in s.mistakes if options.show else ():
            print(f"  {mistake!r}")
    if options.speed:
        _print_speed()


if __name__ == "__main__":
    main()
