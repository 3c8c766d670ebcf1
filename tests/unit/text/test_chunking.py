from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from fleetmem_text.embedding.chunking import CHUNK_TOKENS, chunk


def words(text):
    return len(text.split())


def test_short_or_empty_text_is_one_chunk():
    assert chunk("One. Two.", words) == [(0, 9)]
    assert chunk("", words) == [(0, 0)]


def test_chunks_end_with_a_sentence():
    text = "This sentence has exactly seven words here. " * 100
    spans = chunk(text, words)
    assert len(spans) > 1
    assert all(text[start:end].endswith("here. ") for start, end in spans)


def test_chunks_overlap_where_a_sentence_is_cut():
    spans = chunk("word " * 1000, words)
    assert len(spans) > 1
    assert all(later[0] < earlier[1] for earlier, later in pairwise(spans))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["a ", "b. ", "\n", " ", "x", "字。"]), st.integers(1, 1500)), max_size=6
    )
)
def test_chunks_are_small_and_lose_no_word(runs):
    text = "".join(unit * times for unit, times in runs)
    spans = chunk(text, words)
    covered = {position for start, end in spans for position in range(start, end)}
    assert all(position in covered or character.isspace() for position, character in enumerate(text))
    assert all(words(text[start:end]) <= CHUNK_TOKENS * 1.25 for start, end in spans)
    assert all(earlier[1] < later[1] for earlier, later in pairwise(spans))
