"""Word lists for English, in folded form."""

STOP_WORDS = frozenset(
    """
    a an the this that these those some any each both such other own same
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how
    am is are was were be been being have has had having do does did doing done
    can could will would shall should might
    isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't can't couldn't won't wouldn't
    and or but if so than then as because while
    of at by for with about into onto through during to from in on
    there here very too also just many much
    """.split()  # noqa: SIM905
)
