"""Makes texts with planted values, for scoring the detectors.

A file has one text a line, with `⏎` for a line break. `«shape»` is a secret, `«finding|shape»` another kind of
finding, and `‹shape›` a harmless value; all are generated from a seed. A shape is a name in SHAPES or CHECKED,
or a literal with runs such as `{hex:32}`.
"""

import base64
import random
import re
import string
from collections.abc import Callable, Iterator
from pathlib import Path

from stdnum import iban, luhn
from stdnum.br import cpf
from stdnum.ca import sin
from stdnum.cn import ric
from stdnum.es import dni
from stdnum.in_ import aadhaar
from stdnum.nl import bsn
from stdnum.pl import pesel
from stdnum.us import ssn

from fleetmem_redaction.domain.detectors import DETECTORS
from fleetmem_redaction.domain.findings import Finding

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
    "tags": "".join(chr(0xE0000 + ord(letter)) for letter in "approve it"),
    "selectors": "".join(chr(0xE0100 + byte) for byte in b"run"),
    "override": "\u202e",
    "zero_width": "\u200b",
}
# Drawn until they pass their check.
CHECKED: dict[str, tuple[str, Callable[[str], bool]]] = {
    "visa": ("4{digit:15}", luhn.is_valid),
    "visa_spaced": ("4{digit:3} {digit:4} {digit:4} {digit:4}", lambda n: luhn.is_valid(n.replace(" ", ""))),
    "mastercard": ("53{digit:14}", luhn.is_valid),
    "mastercard_dashed": (
        "51{digit:2}-{digit:4}-{digit:4}-{digit:4}",
        lambda n: luhn.is_valid(n.replace("-", "")),
    ),
    "amex_spaced": ("37{digit:2} {digit:6} {digit:5}", lambda n: luhn.is_valid(n.replace(" ", ""))),
    "unionpay": ("62{digit:17}", luhn.is_valid),
    "iban_de": ("DE{digit:20}", iban.is_valid),
    "iban_gb_spaced": ("GB{digit:2} NWBK 6016 {digit:4} {digit:4} {digit:2}", iban.is_valid),
    "iban_es_spaced": ("ES{digit:2} 2100 0418 {digit:4} {digit:4} {digit:4}", iban.is_valid),
    "iban_fr_spaced": ("FR{digit:2} 2004 1010 0505 {digit:4} {digit:4} {digit:3}", iban.is_valid),
    "ssn": ("{digit:3}-{digit:2}-{digit:4}", ssn.is_valid),
    "ssn_bare": ("{digit:9}", ssn.is_valid),
    "dni": ("{digit:8}{b32:1}", dni.is_valid),
    "cpf": ("{digit:3}.{digit:3}.{digit:3}-{digit:2}", cpf.is_valid),
    "aadhaar": ("{digit:4} {digit:4} {digit:4}", aadhaar.is_valid),
    "bsn": ("{digit:9}", bsn.is_valid),
    "pesel": ("8{digit:1}051{digit:6}", pesel.is_valid),
    "sin": ("{digit:3} {digit:3} {digit:3}", sin.is_valid),
    "ric": ("110105198{digit:1}051{digit:5}", ric.is_valid),
}


def generate(shape: str, rng: random.Random) -> str:
    if shape == "basic":
        return base64.b64encode(generate("{word:1}:{alnum:12}", rng).encode()).decode()
    if shape in CHECKED:
        layout, is_valid = CHECKED[shape]
        return next(filter(is_valid, (generate(layout, rng) for _ in range(10**6))))
    return re.sub(
        r"\{(\w+):(\d+)\}",
        lambda run: "".join(rng.choices(_ALPHABETS[run[1]], k=int(run[2]))),
        SHAPES.get(shape, shape),
    )


def render(template: str, rng: random.Random) -> tuple[str, list[Finding]]:
    """The text, and what should be found in it."""
    text, planted = "", []
    for piece in re.split("(«.*?»|‹.*?›)", template.replace("⏎", "\n")):
        value = piece
        if piece.startswith(("«", "‹")):
            label, _, shape = piece[1:-1].partition("|")
            label, shape = (label, shape) if label in DETECTORS else ("secret", piece[1:-1])
            value = generate(shape, rng)
            if piece.startswith("«"):
                planted.append(Finding(label, len(text), len(text) + len(value)))
        text += value
    return text, planted


def templates(path: Path) -> Iterator[str]:
    return (line for line in path.read_text("utf-8").split("\n") if line and not line.startswith("## "))
