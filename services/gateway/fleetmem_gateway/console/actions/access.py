"""Actions on keys and rooms."""

from typing import get_args

from fleetmem_contracts.fields import Role
from fleetmem_contracts.operations import keys, rooms
from fleetmem_gateway.console.actions.base import Action, Input
from fleetmem_gateway.console.page_context import place

ACTIONS = {
    "create_key": Action(
        keys.CREATE_KEY,
        "Create a key",
        "It is shown once. Only its hash is stored.",
        "keys",
        subject=["tenant"],
        inputs=[
            Input("principal", "Principal", required=True, hint="Letters, digits, _ and -. Created if new."),
            Input("role", "Role", choices=get_args(Role), hint="No higher than yours."),
            Input("rooms", "Rooms", "list", hint="Separated by commas. Created if new."),
            Input("expires_at", "Expires (UTC)", "time"),
        ],
    ),
    "revoke_key": Action(
        keys.REVOKE_KEY,
        "Revoke this key",
        "It stops working at once and for good, with every key that was delegated from it.",
        "keys",
        "The key is revoked.",
        ["key_id"],
    ),
    "create_room": Action(
        rooms.CREATE_ROOM,
        "Create a room",
        "A room is a space that its members share. You will manage it.",
        "rooms",
        "The room is ready.",
        inputs=[
            Input("name", "Name", required=True),
            Input("review", "Withhold what is written to it until a reviewer has passed it", "flag"),
        ],
        then=lambda room: place("room", space=room.space),
    ),
    "invite": Action(
        rooms.INVITE,
        "Invite to this room",
        "You get a code that lets one principal in, within seven days.",
        "rooms",
        subject=["space"],
        inputs=[Input("access", "Access", choices=["write", "read"])],
    ),
    "join_room": Action(
        rooms.JOIN_ROOM,
        "Join a room",
        "Its manager, or an admin, can make you an invitation.",
        "rooms",
        "You are in the room.",
        inputs=[Input("code", "Invitation code", required=True)],
        then=lambda room: place("room", space=room.space),
    ),
    "remove_member": Action(
        rooms.REMOVE_MEMBER,
        "Remove this member",
        "It is out of the room at once, whatever its keys grant. What it wrote there stays.",
        "rooms",
        "The member is removed.",
        ["space", "principal"],
    ),
}
