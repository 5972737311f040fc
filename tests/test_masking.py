"""Mail addresses and phone numbers never reach an excerpt."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from momlit.evaluation.masking import mask_contacts
from momlit.evaluation.passages import excerpt

PHONES = [
    "555-010-0027",
    "(555) 010-0027",
    "+1 555.010.0027",
    "+1.5550100027",
    "555-0100",
    "555.0100",
    "5550100027",
    "020 7946 0123",
    "+44 (0)20 7946 0123",
    "01 99 00 12 34",
    "01.99.00.12.34",
    "030/23125 000",
    "030 / 2312 5001",
    "600 000 123",
    "600 123 000",
    "2012 3456",
    "1800 55 0123",
    "1.800.555.0100",
    "555\u00a0010\u20110027",
    "555 010\n0027",
    "０３－０１２３－４５６７",
    "٠٥٠٠١٢٣٤٥٦",
    "000-00-0027",
    "4111 1111 1111 1111",
]
MAILS = [
    "kim@example.org",
    "Kim.O'Lee+shop@mail.example.co.uk",
    "zoë@exämple.org",
    "иван@пример.испытание",
    "5550100027@example.org",
    "kim%40example.org",
    "kim [at] example [dot] org",
    "kim＠example.org",
]


@pytest.mark.parametrize(
    "around", ["{}", "Ring {}.", "tel:{}, or", "请联系{}谢谢", "3.4.2021: <{}>"]
)
def test_contact_details_are_masked_whole(around):
    for details, mask in (PHONES, "•••••"), (MAILS, "•••@•••"):
        for detail in details:
            assert mask_contacts(around.format(detail)) == around.format(mask)


def test_a_number_after_a_date_is_masked():
    for phone in PHONES:
        assert "••••" in mask_contacts(f"On 2021-04-03 {phone} rang"), phone


@pytest.mark.parametrize(
    "text",
    [
        "on 2021-04-03 10:30:15, 25/04/2021 9:30 or 3.4.2021",
        "in 1914-1918, 1939 – 1945 and 2019 2020 2021, or 2019/2020 (1878-1927)",
        "Tue, 20 Apr 1993 14:30:00 and April 20 1993 14:30",
        "$1,250,000.50, 1.250.000 €, 12 500 000 kr, 1234567.89 and 0.0000125",
        "@airline 2@3 ISO 9001, room 101-104, version 10.2.1",
    ],
)
def test_dates_amounts_and_handles_stay(text):
    assert mask_contacts(text) == text


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.sampled_from(PHONES + MAILS), st.integers(0, 40), st.integers(10, 90))
def test_no_cut_leaves_part_of_one(detail, distance, length):
    text = f"{'so ' * 40}{detail}{' so' * (distance % 7)} goal {'so ' * distance}{detail} so so"
    assert set(excerpt(text, ["goal"], length)) <= set("so goal…•@")


def test_long_runs_of_one_character_are_no_trouble():
    for piece in ("a", "1", "a@", "1 ", "(", "a.", "2020 ", "1.000"):
        assert len(excerpt(piece * 200_000, ["goal"])) < 330
