"""`list_mail`."""

from functools import partial
from typing import Any

from fleetmem_contracts.operations.mail import LIST_MAIL, ListMail, Mail
from fleetmem_retrieval.context import Context
from fleetmem_retrieval.gate import Gate
from fleetmem_retrieval.mailbox import Mailbox
from fleetmem_runtime.operations import Handler, Request


def handlers(context: Context) -> list[Handler[Any, Any]]:
    return [Handler(LIST_MAIL, partial(list_mail, context))]


async def list_mail(context: Context, request: Request[ListMail]) -> Mail:
    return await Mailbox(context, Gate(request.reach), request.arguments).page()
