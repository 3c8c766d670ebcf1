"""What `fleetmem up` is to run, from its options and the settings. Whatever is wrong is found before it starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from fleetmem_backup.encryption import public_keys
from fleetmem_backup.series import Series, prepare
from fleetmem_backup.settings import BackupSettings
from fleetmem_cli import FLEETMEM
from fleetmem_cli.settings import CommandSettings
from fleetmem_contracts.errors import FleetmemError
from fleetmem_runtime.settings import ListenSettings, load
from fleetmem_supervisor.address import Address
from fleetmem_supervisor.folder import DataFolder
from fleetmem_supervisor.hash_key import ensure_hash_key
from fleetmem_supervisor.jobs import Job


@dataclass(frozen=True)
class UpPlan:
    settings: CommandSettings
    address: Address
    backups: BackupSettings

    @classmethod
    def of(cls, options: Mapping[str, Any], *, or_loopback: bool = False) -> "UpPlan":
        settings, backups = load(CommandSettings, options), load(BackupSettings, options)
        public_keys(backups.backup_recipients)
        if backups.backup_dir:
            backups.backup_dir = backups.backup_dir.expanduser().absolute()
        elif any(value not in (None, ()) for name, value in options.items() if name.startswith("backup_")):
            raise FleetmemError("invalid", "Scheduled backups need a folder: pass --backup-dir.")
        listen = load(ListenSettings, options)
        return cls(
            settings,
            Address.checked(listen, allow_http=settings.allow_http, or_loopback=or_loopback),
            backups,
        )

    @property
    def folder(self) -> DataFolder:
        return DataFolder.at(self.settings.data)

    def prepare_backups(self) -> None:
        """Makes their folder, or says why it cannot be used."""
        if self.backups.backup_dir:
            prepare(self.backups.backup_dir)

    def jobs(self) -> list[Job]:
        into, every = self.backups.backup_dir, timedelta(hours=self.backups.backup_every_hours)
        if into is None:
            return []
        command = [
            *(*FLEETMEM, "backup", "create", "--json", f"--data={self.folder.path}"),
            *(f"--into={into}", f"--keep={self.backups.backup_keep}"),
            *(f"--recipient={each}" for each in self.backups.backup_recipients),
        ]

        def is_due() -> bool:
            return Series.of(into, ensure_hash_key(self.folder)).is_due(datetime.now(UTC), every)

        return [Job("backup", command, is_due)]
