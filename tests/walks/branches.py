def fork_space(scene):
    return {"space": scene.room}


def diff_branch(scene):
    branch = scene.owner.create_room(name="branch")["space"]
    scene.owner.fork_space(name=branch, space=scene.room)
    scene.remember(space=branch)
    return {"space": branch}


merge_branch = drop_branch = diff_branch
