def link(scene):
    return {"target": scene.remember()}


def unlink(scene):
    given = {"id": scene.memory, "relation": "supports", "target": scene.remember()}
    scene.owner.link(**given)
    return given


def related(scene):
    unlink(scene)
    return {}
