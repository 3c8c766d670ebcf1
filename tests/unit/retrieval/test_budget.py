from hypothesis import given, settings
from hypothesis import strategies as st

from fleetmem_contracts.operations.reading import Shortenable
from fleetmem_retrieval.domain.budget import fit, size

texts = st.builds(
    lambda unit, times: unit * times, st.sampled_from(["word ", "数据", '"\n', "\x01"]), st.integers(1, 900)
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(texts, min_size=1, max_size=12), st.integers(80, 3_000))
def test_what_is_given_fits_keeps_its_order_and_marks_its_cuts(contents, tokens):
    fitted = fit([Shortenable(content=content) for content in contents], tokens)
    assert fitted
    assert sum(map(size, fitted)) <= tokens
    for item, content in zip(fitted, contents, strict=False):
        assert item.cut == (item.content != content)
        assert content.startswith(item.content.removesuffix("[…]"))
