def import_memories(scene):
    pair = {"id": scene.remember(space=scene.room), "successor": scene.remember(space=scene.room)}
    return {
        "space": scene.room,
        "items": [{"content": scene.text(), "former_id": scene.memory}],
        "supersessions": [pair | {"at": "2020-01-01T00:00:00Z"}],
        "links": [{"id": pair["successor"], "relation": "supports", "target": scene.memory}],
        "verdicts": [{"older": pair["id"], "newer": pair["successor"], "verdict": "both"}],
    }
