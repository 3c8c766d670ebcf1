import json
import unicodedata

from hypothesis import example, given, settings
from hypothesis import strategies as st

from fleetmem_contracts.printing import literal

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)


@seeded
@given(st.text())
@example('a"\n\u2028\u202e\u200b\u00a0\U000e0041\x7f')
def test_a_printed_name_is_one_visible_line_that_can_be_sent_back(name):
    printed = literal(name)
    assert json.loads(printed) == name
    assert all(each == " " or unicodedata.category(each)[0] not in "CZ" for each in printed)


def test_other_scripts_stay_readable():
    assert literal("проект:数据") == '"проект:数据"'
