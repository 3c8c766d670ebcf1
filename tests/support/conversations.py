"""Sends conversations, and waits for their jobs."""

from tests.support.installation import wait_until


def said(*turns):
    """A turn is a user's text, or a role and a text."""
    pairs = (("user", turn) if isinstance(turn, str) else turn for turn in turns)
    return [{"role": role, "content": content} for role, content in pairs]


def settled(agent, job):
    def finished():
        found = agent.get_extraction(job_id=job["job_id"])
        return found["status"] != "pending" and found

    return wait_until(finished, 120, "the job")


def send(agent, *turns, session="chat", **arguments):
    return agent.remember_conversation(messages=said(*turns), session=session, **arguments)


def extract(agent, *turns, **arguments):
    """The job, once it has finished."""
    return settled(agent, send(agent, *turns, **arguments)["job"])


def retry(agent, job):
    return settled(agent, agent.retry_extraction(job_id=job["job_id"]))


def found(agent, job):
    return [agent.get_memory(id=identity) for identity in job["memories"]]


def texts(agent, job):
    return [memory["content"] for memory in found(agent, job)]


def codes(job):
    return [problem["code"] for problem in job["problems"]]
