"""Files that the first release imported, and that are now read in other words; and what it makes of a new export."""

from dataclasses import replace

from tests.compat.commands import run, run_json
from tests.support.fake_embeddings import FakeEmbeddings
from tests.support.installation import Installation
from tests.support.releases import RELEASES, WORKING_TREE, installed

NOTES = {
    "heron.md": "# Heron\n\n- Owner: platform team\n- Runs on port 8100\n",
    "ledger.md": "# Ledger\n\n- Owner: platform team\n\n## Ports\n\n- Runs on port 8200\n",
    "rack.md": "---\ntitle: Fwd: rack move\ntags: [ops]\n---\nRack 4 moves.\n",
    "kiln.md": "---\ntitle: Kiln\nkind: fact\n---\nWritten in Rust.\n",
    "2026-03-02.md": "- Drained the pool\n",
    "standup.md": "---\nkind: message\n---\n# Standup\n\n- I am on call\n",
    "2026-03-03.md": "---\nkind: message\n---\n- I am off\n",
    "0004.md": "# Redis\n\nDate: 2021-04-05\n\nStatus: Superseded by 9\n\n## Decision\n\nQueues live in Redis.\n",
}
DOCUMENTS = {
    "shop.md": "# Shop\n\n## Refunds\n\nWithin 30 days.\n\n## Returns\n\n1. Pack the item.\n2. Post it.\n",
    "desk.txt": "- Opens at nine\n- Closes at five\n",
}


def _saved(folder, files):
    for name, content in files.items():
        (folder / name).write_text(content)
    return [folder / name for name in files]


def _active(agent):
    return sorted(each["content"] for each in agent.list_memories(limit=100)["memories"])


def test_importing_a_file_again_leaves_only_its_new_reading_active(tmp_path):
    notes, documents = _saved(tmp_path, NOTES), _saved(tmp_path, DOCUMENTS)
    with FakeEmbeddings() as embeddings:
        with Installation(tmp_path / "data", embeddings.environment, installed(RELEASES[0]).command) as old:
            agent = old.agent()
            run_json(old, "import", *notes, *documents, agent=agent)
            assert {"Owner: platform team", "Decision: Queues live in Redis."} < set(_active(agent))
        with Installation(tmp_path / "data", embeddings.environment, WORKING_TREE.command) as new:
            agent = replace(agent, url=new.url)
            for _ in range(2):
                run_json(new, "import", *notes, agent=agent)
                run_json(new, "import", *documents, "--documents", agent=agent)
                assert _active(agent) == [
                    "- Opens at nine\n- Closes at five",
                    "Drained the pool",
                    "Fwd: rack move: Rack 4 moves.",
                    "Heron: Owner: platform team",
                    "Heron: Runs on port 8100",
                    "I am off",
                    "I am on call",
                    "Kiln: Written in Rust.",
                    "Ledger > Ports: Runs on port 8200",
                    "Ledger: Owner: platform team",
                    "Shop > Refunds\n\nWithin 30 days.",
                    "Shop > Returns\n\n1. Pack the item.\n2. Post it.",
                ]


def test_the_first_release_imports_an_export_that_has_verdicts(tmp_path):
    texts, export = ["The van is red.", "the van is red"], tmp_path / "export.jsonl"
    with FakeEmbeddings() as embeddings:
        with Installation(tmp_path / "new", embeddings.environment, WORKING_TREE.command) as new:
            agent = new.agent()
            agent.remember_many(items=[{"content": text} for text in texts])
            agent.overlaps()
            export.write_text(run(new, "export", agent=agent))
        assert '"verdicts"' in export.read_text()
        with Installation(tmp_path / "old", embeddings.environment, installed(RELEASES[0]).command) as old:
            agent = old.agent()
            assert run_json(old, "import", export, agent=agent)["failed"] == 0
            assert _active(agent) == texts
