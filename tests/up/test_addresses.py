"""Which address `fleetmem up` would serve. Nothing here listens beyond loopback."""

import socket

import pytest

from fleetmem_contracts.errors import FleetmemError
from fleetmem_runtime.settings import ListenSettings
from fleetmem_supervisor.address import Address
from fleetmem_supervisor.folder import DataFolder
from tests.support.installation import free_port
from tests.support.tls import AUTHORITY


def address(*, allow_http=False, or_loopback=False, **settings):
    return Address.checked(ListenSettings(**settings), allow_http=allow_http, or_loopback=or_loopback)


def certificate(folder, *names):
    AUTHORITY.issue_cert(*names).private_key_and_cert_chain_pem.write_to_path(file := folder / "both.pem")
    return file


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.7", "memory.example.com"])
def test_plain_http_beyond_loopback_must_be_asked_for(host):
    with pytest.raises(FleetmemError, match="--allow-http"):
        address(host=host, public_url="https://memory.example.com")
    assert address(host=host, allow_http=True).settings.host == host


def test_a_host_variable_that_the_first_release_ignored_still_starts_on_loopback(capsys):
    kept = address(host="0.0.0.0", or_loopback=True)
    assert (kept.environment(None)["FLEETMEM_HOST"], kept.public_url) == ("127.0.0.1", None)
    assert "FLEETMEM_HOST is not used" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("host", "names", "shown"),
    [
        ("0.0.0.0", ["*.example.com", "memory.example.com"], "memory.example.com"),
        ("192.0.2.7", ["memory.example.com", "192.0.2.7"], "192.0.2.7"),
        ("::", ["2001:db8::7"], "[2001:db8::7]"),
        ("0.0.0.0", ["*.example.com"], socket.gethostname()),
    ],
)
def test_teammates_are_given_a_name_that_the_certificate_has(tmp_path, host, names, shown):
    assert (
        address(host=host, tls_cert_file=certificate(tmp_path, *names)).public_url == f"https://{shown}:8750"
    )


def test_a_certificate_that_cannot_be_served_is_named(tmp_path):
    both = certificate(tmp_path, "localhost")
    AUTHORITY.private_key_pem.write_to_path(other := tmp_path / "other.pem")
    AUTHORITY.cert_pem.write_to_path(alone := tmp_path / "alone.pem")
    for cert, key, cause in (
        (tmp_path / "absent.pem", None, "absent.pem cannot be read"),
        (other, None, "holds no certificate"),
        (both, other, "must hold the key of"),
        (alone, None, "alone.pem needs its key .--tls-key"),
        (None, other, "needs its certificate"),
    ):
        with pytest.raises(FleetmemError, match=cause):
            address(tls_cert_file=cert, tls_key_file=key)


def test_loopback_keeps_the_same_port_unless_tls_has_it(tmp_path):
    folder, port = DataFolder(tmp_path), free_port()
    assert address(port=port).local_port(folder) is None
    assert address(host="127.0.0.2", port=port).local_port(folder) == port
    secure = address(port=port, tls_cert_file=certificate(tmp_path, "localhost"))
    assert secure.local_port(folder) == secure.local_port(folder) != port
