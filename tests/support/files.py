"""Import and export, as a user runs them."""

import json
from dataclasses import dataclass
from pathlib import Path

from tests.support.agents import Agent
from tests.support.commands import as_agent, fleetmem


def json_lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@dataclass
class Mover:
    agent: Agent
    folder: Path

    def run(self, *words, **options):
        return fleetmem(as_agent(self.agent), *words, **options)

    def save(self, content, name="file"):
        path = self.folder / name
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def take(self, content, *words, name="file", status=0):
        """Imports text, bytes or a JSON document, and returns the summary."""
        return json.loads(
            self.run("import", self.save(content, name), "--json", *words, status=status).stdout
        )

    def exported(self, *words):
        return [json.loads(line) for line in self.run("export", *words).stdout.splitlines()]

    def by_text(self, *words):
        return {memory["content"]: memory for memory in self.exported(*words)}

    def active(self, space=None):
        listed = self.agent.list_memories(space=space, limit=100)["memories"]
        return sorted(memory["content"] for memory in listed)
