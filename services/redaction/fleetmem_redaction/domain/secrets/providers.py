"""Credentials that are known by their own shape, wherever they stand."""

import re
from collections.abc import Iterator

from ..findings import Finding
from .judge import is_random

_A = "[A-Za-z0-9]"
_U = "[A-Za-z0-9_-]"
_H = "[0-9a-f]"
_END = f"(?!{_A})"

# Kind, prefixes, and what follows the prefix. Where there is a group, only the group is secret.
_DISTINCT = [
    ("fleetmem_key", "fmk_", rf"{_U}{{1,64}}_{_H}{{16}}_{_H}{{48}}"),
    ("fleetmem_invite", "fmi_", rf"{_H}{{48}}"),
    ("github_token", "ghp_ gho_ ghu_ ghs_ ghr_", rf"{_A}{{30,}}"),
    ("github_token", "github_pat_", rf"{_A}{{20}}\w{{20,}}"),
    ("gitlab_token", "glpat- gldt- glrt- glptt- glcbt- gloas- glagent-", rf"{_U}{{20,}}(?:\.\w\w\.\w{{9}})?"),
    ("slack_token", "xox", rf"(?:e\.xox)?[abceprsd]-\d{_U}{{15,}}"),
    ("slack_token", "xapp-", rf"\d-{_U}{{20,}}"),
    ("stripe_key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", rf"{_A}{{20,}}"),
    ("anthropic_key", "sk-ant-", rf"[a-z]{{3,8}}\d\d-{_U}{{20,}}"),
    ("openai_key", "sk-proj- sk-svcacct- sk-admin-", rf"{_U}{{40,}}"),
    ("openrouter_key", "sk-or-v1-", rf"{_H}{{40,}}"),
    ("google_key", "AIza", rf"{_U}{{35,}}"),
    ("google_key", "GOCSPX- ya29.", rf"(?:c\.)?{_U}{{24,}}"),
    ("npm_token", "npm_", rf"{_A}{{36,}}"),
    ("pypi_token", "pypi-AgE", rf"{_U}{{40,}}"),
    ("huggingface_token", "hf_ api_org_", rf"{_A}{{34,}}"),
    ("sendgrid_key", "SG.", rf"{_U}{{20,24}}\.{_U}{{39,}}"),
    ("vault_token", "hvs. hvb. hvr.", rf"{_U}{{24,}}"),
    ("docker_token", "dckr_pat_ dckr_oat_", rf"{_U}{{24,}}"),
    ("digitalocean_token", "dop_v1_ doo_v1_ dor_v1_", rf"{_H}{{64}}"),
    ("shopify_token", "shpat_ shpss_ shpca_ shppa_", rf"{_H}{{32,}}"),
    ("grafana_token", "glsa_ glc_", r"[A-Za-z0-9+/_]{32,}=*"),
    ("sentry_token", "sntrys_ sntryu_", r"[A-Za-z0-9+/=_]{40,}"),
    ("atlassian_token", "ATATT3", r"[A-Za-z0-9_=-]{40,}"),
    ("linear_key", "lin_api_", rf"{_A}{{40,}}"),
    ("notion_token", "ntn_", rf"{_A}{{40,}}"),
    ("groq_key", "gsk_", rf"{_A}{{48,}}"),
    ("supabase_key", "sbp_ sb_secret_", rf"{_U}{{30,}}"),
    ("tailscale_key", "tskey-", rf"[a-z]{{3,8}}-{_A}{{6,20}}-{_A}{{20,}}"),
    ("private_key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    ("webhook_url", "hooks.slack.com/", r"(?:services|workflows|triggers)/([A-Za-z0-9/]{30,})"),
    ("webhook_url", "/api/webhooks/", rf"\d{{15,22}}/({_U}{{50,}})"),
    ("webhook_url", ".office.com/webhook", r"(?:b2)?/([A-Za-z0-9@/_-]{60,})"),
    ("webhook_url", "hooks.zapier.com/hooks/catch/", rf"(\d{{1,12}}/{_A}{{5,}})"),
]
# These prefixes also occur inside words and encoded data, so they count only where a word starts.
_AT_WORD_START = [
    ("aws_key", "AKIA ASIA ABIA ACCA", f"[A-Z0-9]{{16}}{_END}"),
    ("openai_key", "sk-", rf"{_A}{{32,}}"),
    ("twilio_key", "SK", f"{_H}{{32}}{_END}"),
    ("nats_seed", "SU SA SO SN SC SX", f"[A-D][A-Z2-7]{{55}}{_END}"),
    ("databricks_token", "dapi", f"{_H}{{32}}{_END}"),
    ("google_key", "1//0", rf"{_U}{{40,}}"),
    ("xai_key", "xai-", rf"{_A}{{60,}}"),
    ("replicate_token", "r8_", rf"{_A}{{37,}}"),
]


def _at_word_start(prefix: str) -> str:
    return rf"(?:(?<!{_A}{prefix})|(?<=\\[nrt]{prefix})|(?<=%[0-9A-F]{{2}}{prefix}))"


_RULES = [
    (kind, prefix, re.compile(re.escape(prefix) + guard(re.escape(prefix)) + body, re.ASCII))
    for rules, guard in ((_DISTINCT, lambda _: ""), (_AT_WORD_START, _at_word_start))
    for kind, prefixes, body in rules
    for prefix in prefixes.split()
]
# The tail is optional so that a header alone is consumed, not read again from each `eyJ` in it.
_JWT = re.compile(rf"eyJ{_U}{{10,}}+(\.(?:{_U}{{8,}}+|(?=\.{_U}{{8}}))(?:\.{_U}++){{0,3}})?")
# Kind, a mark in the middle, the mark with what follows it, and what comes before.
_MARKED = [
    ("azure_key", re.compile(r"Q~[\w~.-]{31,34}(?![\w~-])", re.ASCII), re.compile(r"[\w~.-]{3}\d\Z")),
    ("azure_key", re.compile(rf"JQQJ99{_A}{{26}}"), re.compile(rf"{_A}{{52}}\Z")),
    ("telegram_token", re.compile(rf":AA{_U}{{33}}(?!{_U})"), re.compile(r"\d{8,10}\Z")),
]
_FILLER = re.compile(r"[xX]{12}|0{16}\Z|(?i:your[_-])")


def find_provider_tokens(text: str) -> Iterator[Finding]:
    # No token is shorter than this, and most text has few such words to look for prefixes in.
    long_words = " ".join({word for word in text.split() if len(word) >= 20})
    if not long_words:
        return
    for kind, prefix, pattern in _RULES:
        if prefix in long_words:
            for match in pattern.finditer(text):
                if not _is_sample(match[0][len(prefix) :]):
                    yield Finding(kind, *match.span(pattern.groups))
    for match in _JWT.finditer(text):
        if match[1]:
            yield Finding("jwt", *match.span())
    for kind, pattern, head in _MARKED:
        for match in pattern.finditer(text):
            if before := head.search(text, max(match.start() - 52, 0), match.start()):
                yield Finding(kind, before.start(), match.end())


def _is_sample(body: str) -> bool:
    """Manuals show a token's shape with filler, as in `ghp_xxxx…`."""
    return bool(_FILLER.search(body)) and not is_random(_FILLER.sub("", body))
