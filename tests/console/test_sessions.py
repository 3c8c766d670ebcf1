"""Sessions, forged forms and headers."""

import base64

import pytest

from tests.support.console import Visitor, signed_in, words


def asks_for_a_key(response):
    return response.status_code == 303 and response.headers["location"].startswith("/console/sign-in")


def test_a_visitor_signs_in_and_arrives_where_they_were_going(agent):
    visitor = Visitor(agent.url)
    form = visitor.get("memories", q="a b").headers["location"].removeprefix("/console/")
    visitor.get(form)
    assert visitor.post(form, key=f" {agent.key}\r\n").headers["location"] == "/console/memories?q=a+b"
    assert f"{agent.principal} writer in {agent.tenant}" in words(visitor.get("memories"))


@pytest.mark.parametrize("wanted", ["//other.example", "https://other.example", "../docs", "a%0d%0aX:y"])
def test_signing_in_never_leads_out_of_the_console(agent, wanted):
    visitor = Visitor(agent.url)
    visitor.get("sign-in")
    assert visitor.post(f"sign-in?next={wanted}", key=agent.key).headers["location"] == "/console/memories"


def test_the_cookie_is_out_of_scripts_reach_and_does_not_show_the_key(agent):
    visitor = Visitor(agent.url)
    response = visitor.sign_in(agent.key)
    assert {"HttpOnly", "SameSite=lax", "Path=/console"} <= set(response.headers["set-cookie"].split("; "))
    secret, sealed = agent.key[-48:], visitor.cookie.partition("=")[2].strip('"')
    assert secret.encode() not in base64.urlsafe_b64decode(sealed)
    assert secret not in str(response.headers.multi_items()) + visitor.get("memories").text


@pytest.mark.parametrize(
    ("key", "status"), [("fmk_wrong-é", 401), ("", 401), ("k" * 3_000, 413), ("k" * 40_000, 413)]
)
def test_a_bad_key_is_refused_and_not_repeated(fleet, key, status):
    visitor = Visitor(fleet.url)
    response = visitor.sign_in(key)
    assert response.status_code == status
    assert not key or key not in response.text
    assert asks_for_a_key(visitor.get("memories"))


def test_an_altered_cookie_is_no_session(agent):
    visitor = signed_in(agent)
    visitor.cookie = visitor.cookie[:60] + "AAAAAA" + visitor.cookie[66:]
    assert asks_for_a_key(visitor.get("memories"))


def test_a_session_ends_with_its_key_or_by_signing_out(fleet, agent):
    leaving, staying = signed_in(agent), signed_in(agent)
    leaving.post("sign-out")
    assert asks_for_a_key(leaving.get("memories"))
    assert staying.get("memories").is_success
    fleet.agent(agent.tenant, role="admin").revoke_key(key_id=agent.key_id)
    assert staying.get("memories").status_code == 401
    assert asks_for_a_key(staying.get("memories"))


def test_a_form_that_the_session_was_not_given_does_nothing(agent):
    visitor, memory = signed_in(agent), agent.remember(content="Builds use the amber pool.")["id"]
    retract, before_signing_in = f"do/retract?id={memory}", Visitor(agent.url)
    before_signing_in.get("sign-in")
    for forgery in (
        {"csrf": ""},
        {"csrf": "é"},
        {"csrf": signed_in(agent).csrf},
        {"headers": {"Sec-Fetch-Site": "same-site"}},
        {"headers": {"Origin": "https://other.example"}},
    ):
        for page in (retract, "sign-out"):
            assert visitor.post(page, **forgery).status_code == 403
        assert before_signing_in.post("sign-in", key=agent.key, **forgery).status_code == 403
    assert visitor.get(retract).is_success
    assert agent.get_memory(id=memory)["status"] == "active"
    assert visitor.post(retract).status_code == 303
    assert agent.get_memory(id=memory)["status"] == "retracted"


def test_every_answer_has_the_strict_policy_and_is_not_stored(agent):
    visitor = signed_in(agent)
    for page in ("memories", "sign-in", "keys", "nowhere", "static/review.js", "memories?q=%ff"):
        headers = visitor.get(page).headers
        policy = headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")


def test_the_console_has_the_keys_rights_and_no_others(fleet, agent):
    memory = agent.remember(content="Project codename is quillfern.")["id"]
    reader, stranger = (
        signed_in(fleet.agent(agent.tenant, role="reader")),
        signed_in(fleet.agent(role="admin")),
    )
    for page in ("review", "audit", "keys", "policy", "health", "do/create_key"):
        assert reader.get(page).status_code == 403
    assert reader.post("do/create_key", principal="mine", role="reader").status_code == 403
    for visitor in (reader, stranger):
        assert visitor.get("memory", id=memory).status_code == 404
        assert "quillfern" not in visitor.post(f"do/erase?id={memory}").text
    assert agent.get_memory(id=memory)["status"] == "active"


def test_what_is_read_in_the_console_is_audited_under_the_key(fleet, agent):
    reviewer, memory = fleet.agent(agent.tenant, role="reviewer"), agent.remember(content="Plums.")["id"]
    signed_in(reviewer).get("memory", id=memory)
    [record] = reviewer.query_audit(memory=memory, principal=reviewer.principal)["records"]
    assert (record["operation"], record["key_id"]) == ("inspect_memory", reviewer.key_id)
