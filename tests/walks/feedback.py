def feedback(scene):
    recalled = scene.owner.recall(query=scene.text(), spaces=[scene.room])
    return {"recall_id": recalled["recall_id"], "ids": [scene.memory], "outcome": 1}
