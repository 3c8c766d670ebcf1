from contextlib import nullcontext

from tests.support.publishing import event, line_of


def _letter(scene):
    """Of an event that was refused for want of a room, which is there now."""
    name = "later"

    async def publish(client):
        async with line_of(nullcontext(client), scene.owner) as line:
            await line.ask(event(content=scene.text(), space=f"room:{name}"))

    scene.on_bus(publish)
    scene.owner.create_room(name=name)
    [letter] = scene.owner.list_dead_letters()["dead_letters"]
    return letter["id"]


def list_dead_letters(scene):
    _letter(scene)
    return {}


def replay_dead_letter(scene):
    return {"id": _letter(scene)}


def drop_dead_letters(scene):
    return {"ids": [_letter(scene)]}
