import pytest

from moollm_committee import limits
from tests.support.documents import refusal_of, text_in


def rtf(body):
    start = r"{\rtf1\ansi\ansicpg1251{\fonttbl{\f0 Arial;}}{\*\generator Noise;}"
    return f"{start}{body}}}".encode("cp1251")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Rent {\b is} due.\par Soon \{x\}", "Rent is due.\nSoon {x}"),
        (r"\'c4\'e0 Нет {\u8364?}5 \u-10179?\u-8704?", "Да Нет €5 😀"),
        (r"{\strike ni}{\strike\b ne} \strike 8\strike0  7", "~~nine~~ ~~8~~ 7"),
        (r"Pay {\deleted nine}ten", "Pay ten"),
        (r"10{\super 6}", "10^6"),
        (r"Free.{\footnote\pard For a month.}", "Free. [footnote: For a month.]"),
        (r"Free.{\*\annotation Is it?}", "Free. [comment: Is it?]"),
        (r"{\header Draft}{\footer\par}Body", "[header: Draft]Body"),
        (r"{\pntext 7.\tab}Rent", "7.\tRent"),
        (r"\intbl A\par\cell B\cell\row\intbl 1\cell 2\cell\row", "A | B\n1 | 2"),
        (r"See {\*\shppict{\pict 89ff}}{\nonshppict{\pict 01}}", "See [picture, not read]"),
        (r"See {\pict\bin3 }{x} it", "See [picture, not read] it"),
        (
            r"A{\shp{\*\shpinst{\sp{\sn fill}{\sv 1}}{\shptxt Boxed}}{\shprslt Boxed}}",
            "A [text box: Boxed]",
        ),
        (r'{\field{\*\fldinst{HYPERLINK "a"}}{\fldrslt{\ul One}}} or two', "One or two"),
    ],
)
def test_rich_text_reads_as_its_words(body, expected):
    assert text_in("a.rtf", rtf(body)) == expected


def test_it_is_known_under_another_name():
    assert text_in("a.doc", rtf("Rent")) == "Rent"


@pytest.mark.parametrize("limit", ["CHARACTERS", "ELEMENTS"])
def test_rich_text_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1000)
    assert "limit of 1,000" in refusal_of("a.rtf", rtf(r"word\par " * 1000))
