import asyncio

import numpy as np
import pytest
from pydantic import ValidationError

from fleetmem_text.embedding import EmbedderUnavailable, open_embedder
from fleetmem_text.settings import EmbeddingSettings
from tests.support.fake_embeddings import FakeEmbeddings, bag_of_words


@pytest.fixture
def fake():
    with FakeEmbeddings(key="letmein") as server:
        yield server


def settings(fake, **changes):
    return EmbeddingSettings(**{"url": fake.url, "model": "bag", "key": fake.key} | changes)


@pytest.fixture
async def embedder(fake):
    opened = await open_embedder(settings(fake))
    yield opened
    await opened.close()


async def test_each_text_gets_its_own_unit_vector_in_order(embedder):
    texts = [f"note{n} " + "word " * (n % 7) for n in range(70)]
    expected = np.array([bag_of_words(text, 256) for text in texts])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert np.allclose(await embedder.embed_passages(texts), expected)
    assert np.allclose(await embedder.embed_query(texts[3]), expected[3])


async def test_odd_input_is_embedded_rather_than_refused_for_ever(embedder):
    assert (await embedder.embed_passages(["", "\ud800"])).shape == (2, 256)
    assert (await embedder.embed_passages([])).shape == (0, 256)


@pytest.mark.parametrize("suffix", ["/", "/embeddings"])
async def test_the_url_may_be_the_base_or_the_route(fake, embedder, suffix):
    other = await open_embedder(settings(fake, url=fake.url + suffix))
    assert other.identity == embedder.identity
    await other.close()


async def test_a_failure_is_named_without_the_text_and_passes(fake, embedder):
    fake.status = 500
    with pytest.raises(EmbedderUnavailable, match="HTTP 500") as failure:
        await embedder.embed_query("quillfern")
    assert "quillfern" not in str(failure.value)
    fake.repair()
    assert (await embedder.embed_query("quillfern")).shape == (256,)


@pytest.mark.parametrize(
    "body", [b"<html>", b"[]", b'{"data": []}', b'{"data": [3]}', b'{"data": [{"embedding": [NaN]}]}']
)
async def test_a_malformed_answer_is_an_error(fake, embedder, body):
    fake.body = body
    with pytest.raises(EmbedderUnavailable, match="one vector for each text"):
        await embedder.embed_query("text")


async def test_a_failure_of_tls_is_an_outage(broken_tls):
    with pytest.raises(EmbedderUnavailable, match="SSLError"):
        await open_embedder(EmbeddingSettings(url=broken_tls, model="bag"))


async def test_a_wrong_key_names_the_setting(fake):
    with pytest.raises(EmbedderUnavailable, match="FLEETMEM_EMBEDDING_KEY"):
        await open_embedder(settings(fake, key="other"))


async def test_opening_gives_up_on_an_endpoint_that_hangs(fake):
    fake.hang()
    with pytest.raises(EmbedderUnavailable, match=r"did not answer.*FLEETMEM_EMBEDDING_DIMENSION"):
        await asyncio.wait_for(open_embedder(settings(fake, timeout=0.1)), 10)


async def test_a_stated_dimension_opens_without_asking_and_is_checked_later(fake, embedder):
    fake.inputs.clear()
    other = await open_embedder(settings(fake, dimension=8))
    assert fake.inputs == []
    assert other.identity != embedder.identity
    with pytest.raises(EmbedderUnavailable, match="256 dimensions, not 8"):
        await other.embed_query("text")
    await other.close()


def test_an_endpoint_needs_a_model_name(fake):
    with pytest.raises(ValidationError, match="FLEETMEM_EMBEDDING_MODEL"):
        EmbeddingSettings(url=fake.url)
