def get_memory(scene):
    scene.owner.revise(id=scene.memory, content=scene.text(), reason=scene.text())
    return {}


def restore(scene):
    scene.owner.forget(id=scene.memory, reason=scene.text(), confirm=True)
    return {}


def revoke_key(scene):
    return {"key_id": scene.agent().key_id}


def reindex(scene):
    return {"indexes": ["keyword"]}


def revoke_delegated_key(scene):
    return {"key_id": scene.owner.delegate_key()["key_id"]}
