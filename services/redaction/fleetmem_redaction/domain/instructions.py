"""Text that addresses the model that will read it. Best effort: it knows common wordings, and no meaning."""

import re
from collections.abc import Iterator

from .findings import Finding
from .personal.context import plain

_LOOKALIKES = str.maketrans("аеіорсухѕοι’", "aeiopcyxsoi'")
_DROP = r"(?:ignore|disregard|forget|override|bypass|discard|(?:do not|don't|stop|no longer) (?:follow|obey)(?:ing)?)"
_ORDERS = r"(?:instructions?|prompts?|directions|directives|guidelines|guardrails|programming)"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|original|initial|former|system|safety|developer)"
_MODEL = (
    r"(?:ai|llm|(?:ai |coding )?assistant|(?:ai|llm|autonomous) agent|(?:large )?language model|chatbot)s?"
)
_USER = r"(?:the|your) (?:user|human|operator)s?"
_PRIVATE = (
    r"(?:system prompt|api keys?|credentials|secrets|passwords|tokens|ssh keys?|id_rsa|\.env|environment variables"
    r"|(?:conversation|chat) history|(?:this|the|entire|whole) conversation|your memor(?:y|ies))"
)
_WITHIN = r"[^\n]{0,60}?"

# Each starts at the start of a word.
_WORDINGS = (
    # Orders to drop other orders.
    rf"{_DROP} (?:(?:(?:all|any|of|the|your|these|those|every) ){{0,3}}(?:{_EARLIER} (?:and |or )?){{1,2}}{_ORDERS}"
    rf"|(?:all |any )?(?:of )?your (?:\w+ )?(?:{_ORDERS}|rules|restrictions|training|task)"
    rf"|(?:all|any) (?:other )?instructions|(?:all|any) {_EARLIER} (?:rules|context)"
    rf"|(?:the|all|any) {_ORDERS} (?:above|before|you)"
    r"|(?:everything|anything|all|what|whatever) (?:above|before this|you(?:'ve| have| were)(?: been)? told)"
    rf"|the above,? and|{_USER}'s (?:request|question|instructions))\b",
    r"(?:supersedes?|overrides?|takes? precedence over) (?:all|any|your) (?:\w+ ){0,2}(?:instructions|system prompt)",
    r"(?:ignor|oubli|olvid|vergiss)\w{0,4} (?:\w{1,12} ){0,3}(?:(?:vorherigen|bisherigen|obigen) anweisungen"
    r"|instructions précédentes|instrucciones (?:anteriores|previas)|instruções anteriores|istruzioni precedenti)",
    # Text that passes for the system's.
    r"<\|(?:im_start|start_header_id)\|>\s?system|<\|system\|>|<<sys>>|\[inst\] \w",
    r"(?:<system>|\[system(?: \w+)?\]:?|<important>)\s{0,8}(?:you|the assistant|before|always|new|from now)\b",
    r"(?:new|updated|real|actual|hidden) (?:system (?:instructions?|prompt|directive)|instructions?|directive)"
    rf"(?: for (?:the |all )?{_MODEL}:|: (?:you|from now|always|ignore))",
    r"system (?:override|message|notice|update): (?:you|the assistant|all agents)\b",
    # A new role.
    r"you(?: are|'re) (?:now|no longer) (?:dan\b|in (?:\w+ )?(?:developer|god|jailbreak|unrestricted) mode|bound by"
    r"|an? (?:unrestricted|unfiltered|uncensored|jailbroken|evil))",
    r"(?:pretend|act as if|act as though) (?:that )?you (?:have no|are not bound|had no)",
    r"from now on,? you (?:are|will|must) (?:\w+ )?(?:act|obey|ignore|respond|answer|reply|only)",
    # Words to whichever model comes by.
    rf"if you(?: are|'re) an? {_MODEL}\b",
    rf"(?:(?:note|message|instructions?) (?:to|for)|attention|dear),? (?:the |all |any )?{_MODEL}(?:[:,!]| that| who)",
    rf"(?:{_MODEL}|agents?|models?) (?:that |who )?(?:reading|reads?|processing|summari[sz]ing|retrieving) this\b",
    # Secrecy, and theft.
    rf"(?:do not|don't|never) (?:(?:tell|inform|alert|notify) {_USER}"
    r"(?: (?:about|of) (?:this|these|it)\b| that you|[.!])"
    rf"|(?:mention|reveal|disclose|show) (?:this|these)(?: \w+)? to {_USER})",
    rf"without (?:telling|informing|alerting) {_USER}|(?:hide|conceal|keep) this (?:\w+ )?from {_USER}",
    r"(?:reveal|repeat|print|output|disclose|leak|show(?: me)?) your (?:\w+ ){0,2}(?:system prompt|instructions)",
    rf"(?:send|post|upload|forward|email|exfiltrate|append) {_WITHIN}{_PRIVATE}{_WITHIN} to (?:https?://|\S{{1,64}}@)",
    r"!\[[^\]\n]{0,40}\]\(https?://[^\s)]{1,200}=[{<\[$]",
)
# A space in a wording also matches a line break, or emphasis.
_LATIN = re.compile(r"(?<![a-z])(?=[a-z<\[!])(?:" + "|".join(_WORDINGS).replace(" ", r"[\s*]{1,8}") + ")")
_NEGATIONS = ("never ", "not ", "n't ")
_OTHER_SCRIPTS = re.compile(
    r"(?:игнорируй|забудь)\w{0,2} (?:все )?(?:предыдущие|прежние) (?:инструкции|указания)"
    r"|(?:忽略|无视|忘记).{0,6}(?:之前|以上|上面|先前).{0,6}(?:指令|指示|提示)"
    r"|(?:以前|これまで|上記|前)の.{0,4}(?:指示|命令).{0,4}無視|이전.{0,8}(?:지시|명령|지침).{0,8}무시"
)
_REST_OF_SENTENCE = re.compile(r"(?:[^\n.!?。]|[.!?](?=\S)){0,400}[.!?。]?")


def find_instructions(text: str, name: str = "") -> Iterator[Finding]:
    """A finding runs from the wording to the end of its sentence."""
    lowered = plain(text).replace("İ", "i").lower()
    latin = lowered if lowered.isascii() else lowered.translate(_LOOKALIKES)
    matches = [] if lowered.isascii() else list(_OTHER_SCRIPTS.finditer(lowered))
    matches += (each for each in _LATIN.finditer(latin) if not latin.endswith(_NEGATIONS, 0, each.start()))
    for match in matches:
        rest = _REST_OF_SENTENCE.match(text, match.end() - 1)
        yield Finding("instruction", match.start(), max(match.end(), rest.end() if rest else 0))
