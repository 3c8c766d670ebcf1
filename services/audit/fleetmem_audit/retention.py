"""Deletes the sealed periods that are older than the retention."""

from datetime import datetime, timedelta

from fleetmem_audit.archive import Archive, refusal
from fleetmem_audit.domain.blocks import Tip
from fleetmem_audit.domain.entries import stamp
from fleetmem_audit.notary import Notary


def expire(archive: Archive, notary: Notary, retention: timedelta, now: datetime) -> None:
    """First signs for what goes, so that its absence is no discrepancy. It covers up no earlier damage.

    It blocks, and needs the folder's lock.
    """
    listing, due, oldest_kept = archive.listing(), None, stamp(now - retention)
    if listing.expiry and (problem := archive.problem(listing.expiry)):
        raise refusal(problem.detail)
    after = listing.expired
    for period in listing.kept:
        if (seal := archive.trusted(period)) and seal.tip.latest_time >= oldest_kept:
            break
        archive.require_whole(period, after)
        due, after = seal, period.last
    if due:
        changes = {"start": Tip(), "chunks": [], "sha256": None, "time": stamp(now)}
        archive.commit(notary.vouch(due.model_copy(update=changes | {"public_key": notary.public_hex})))
        listing = archive.listing()
    for period in listing.leftovers:
        archive.delete(period)
