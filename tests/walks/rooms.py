def _member(scene):
    member = scene.agent()
    member.join_room(code=scene.owner.invite(space=scene.room)["code"])
    return member


def join_room(scene):
    scene.caller, scene.open_to_tenant = scene.agent(), True
    return {"code": scene.owner.invite(space=scene.room)["code"]}


def leave_room(scene):
    scene.caller = _member(scene)
    return {}


def remove_member(scene):
    return {"principal": _member(scene).principal}


def create_room(scene):
    scene.open_to_tenant = True
    return {}
