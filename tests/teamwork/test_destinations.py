"""The guard on values alone: nothing here resolves a name or opens a socket."""

import pytest

from fleetmem_contracts.errors import FleetmemError
from fleetmem_delivery.domain.destinations import Allowed, Target, checked_entry

PUBLIC = "93.184.216.34"


def passed(entries, url, *resolved):
    try:
        return [str(each) for each in Allowed(entries).addresses(Target.of(url), resolved)]
    except FleetmemError as error:
        return error.code


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1"),
        *(
            "224.0.0.1",
            "255.255.255.255",
            "192.0.0.9",
            "::1",
            "::",
            "fe80::1",
            "fe80::1%lo",
            "fc00::1",
            "ff0e::1",
        ),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1", "fec0::1"),
    ],
)
def test_an_allowed_name_does_not_lead_to_an_address_that_is_not_public(address):
    assert passed(["*"], "https://hooks.example.com/x", address) == "forbidden"
    assert passed(["*"], "https://hooks.example.com/x", address, PUBLIC) == [PUBLIC]


@pytest.mark.parametrize(
    ("entries", "url", "resolved", "outcome"),
    [
        ([], "https://hooks.example.com", PUBLIC, "forbidden"),
        (["hooks.example.com"], "https://HOOKS.example.com.:8443", PUBLIC, [PUBLIC]),
        (["hooks.example.com"], "http://hooks.example.com", PUBLIC, "forbidden"),
        (["hooks.example.com"], "https://hooks.example.com.other.test", PUBLIC, "forbidden"),
        (["*.example.com"], "https://a.b.example.com", PUBLIC, [PUBLIC]),
        (["*.example.com"], "https://badexample.com", PUBLIC, "forbidden"),
        (["*"], f"https://{PUBLIC}", PUBLIC, "forbidden"),
        (["10.1.0.0/16"], "http://10.1.2.3", "10.1.2.3", ["10.1.2.3"]),
        (["10.1.0.0/16"], "http://[::ffff:10.1.2.3]", "::ffff:10.1.2.3", ["10.1.2.3"]),
        (["10.1.0.0/16"], "http://hooks.test", "10.1.2.3", "forbidden"),
        (["10.1.0.0/16", "hooks.test"], "http://hooks.test", "10.1.2.3", ["10.1.2.3"]),
        (["10.1.0.0/16", "hooks.test"], "http://hooks.test", "10.2.2.3", "forbidden"),
    ],
)
def test_a_destination_needs_its_host_listed_and_its_address_allowed(entries, url, resolved, outcome):
    assert passed(entries, url, resolved) == outcome


@pytest.mark.parametrize(
    "url",
    [
        *("", "hooks.test", "ftp://hooks.test", "https://a@hooks.test", "https://hooks.test\\.other.test"),
        *("https://hooks.test/a\r\nb", "https://hooks.test:0", "https://hooks.test:99999", "https://[::1"),
        *("https://2130706433", "https://0x7f.1", "https://[fe80::1%25lo]", "https://höoks.test"),
    ],
)
def test_a_url_that_could_be_read_two_ways_is_refused(url):
    assert passed(["*", "0.0.0.0/0", "::/0"], url, PUBLIC) == "invalid"


@pytest.mark.parametrize("entry", ["https://hooks.test", "hooks.test:443", "10.1.2.3/8", "a*.test"])
def test_a_mistaken_entry_is_refused_rather_than_ignored(entry):
    with pytest.raises(ValueError, match="host name"):
        checked_entry(entry)
