"""What a search finds, and in which order."""

import random

import pytest

FILLER = "".join(f"Clause {n} is of no interest to anyone.\n" for n in range(200))


def files(workspace, query):
    return list(dict.fromkeys(it.file for it in workspace.search(query).passages))


@pytest.mark.parametrize(
    ("line", "query"),
    [
        ("parseHTTPHeader(x)", "http header"),
        ("max_retry_count = 3", "maxRetryCount"),
        ("The tenant terminates it.", "terminating"),
        ("It needs authentication.", "authen"),
        ("The rent is $48,000 a year.", "48,000"),
        ("The rent is $48,000 a year.", "48000"),
        ("rent = 48_000", "48,000"),
        ("Le café—fermé.", "CAFE"),
        ("Die Straße ist zu.", "strasse"),
        ("Срок ДОГОВОРА истёк.", "договор"),
        ("किराया हर महीने देना है", "महीने"),
        ("本合同的租金每月支付。", "租金是多少"),
        ("東京の家賃はAPIで払う。", "家賃"),
        ("猫が好き", "猫"),
        ("임대료는 매월 낸다", "임대료"),
        ("ค่าเช่าจ่ายทุกเดือน", "เดือน"),
        ("a <=> b", "<=>"),
    ],
)
def test_it_finds_the_line(opened, line, query):
    workspace = opened({"a.txt": f"{FILLER}{line}\n{FILLER}", "b.txt": FILLER})
    passage = workspace.search(query).passages[0]
    assert passage.text.split("\n")[201 - passage.line] == line


@pytest.mark.parametrize(
    ("exact", "near", "query"),
    [
        ("x = max_retries", "maxRetries max retries", "max_retries"),
        ("raise E('cannot open the file')", "open file, cannot, the", "cannot open the file"),
        ("give notice\n  in writing", "writing notice in tenant", 'tenant "notice in writing"'),
    ],
)
def test_exact_words_come_first(opened, exact, near, query):
    others = {f"near{n}.txt": f"{near}\n" * 20 for n in range(12)}
    workspace = opened(others | {"z.txt": f"{FILLER}{exact}\n{FILLER}"})
    assert exact in workspace.search(query).passages[0].text


def test_a_phrase_is_found_wherever_it_falls(opened):
    texts = {f"{n}.txt": "x " * n + f"alpha{n} beta gamma" for n in range(735, 835, 3)}
    workspace = opened(texts)
    for name in texts:
        found = workspace.search(f'"{(phrase := texts[name].lstrip("x "))}"')
        assert phrase in found.passages[0].text
        assert "No file" not in found.note


def test_it_says_what_it_did_not_find(opened):
    workspace = opened({"a.txt": "rent is due"})
    assert workspace.search("zebra").note == "No file holds these words."
    assert workspace.search('"due rent"').note == 'No file holds "due rent".'
    assert workspace.search("rent Zebra").note == "Not in the text of any file: Zebra."


def test_the_words_that_make_a_question_do_not_count(opened):
    workspace = opened({"faq.md": "Why? What is it? How?", "lease.md": "The deposit is small."})
    assert files(workspace, "what is the deposit, and why?") == ["lease.md"]
    assert files(workspace, "why") == ["faq.md"]


def test_a_file_is_found_by_its_name(opened):
    workspace = opened({"src/rate_limit.py": "x = 1", "notes.md": "See rate_limit.py. " * 9})
    for query in ("rate_limit.py", "src/rate_limit.py", "src.rate_limit"):
        assert files(workspace, query)[0] == "src/rate_limit.py"


def test_a_definition_comes_before_its_uses(opened):
    uses = {f"use{n}.go": "s.Flush()\n" * 3 for n in range(9)}
    workspace = opened(uses | {"z.go": f"{FILLER}func (s *Store) Flush() {{\n{FILLER}"})
    assert "func (s *Store)" in workspace.search("Flush").passages[0].text


def test_source_comes_before_tests_unless_they_are_asked_for(opened):
    aside = ["tests/a.js", "a.spec.js", "CHANGELOG.md", "vendor/a.js"]
    workspace = opened(dict.fromkeys(aside, "retry retry") | {"z.js": "retry once more"})
    assert files(workspace, "retry")[0] == "z.js"
    assert files(workspace, "retry tests")[0] == "tests/a.js"


def test_among_documents_no_name_counts_against_a_file(opened):
    workspace = opened({"test-history.md": "radon radon", "a.md": "radon and other things"})
    assert files(workspace, "radon")[0] == "test-history.md"


def test_several_places_in_one_long_file(opened):
    text = "".join(f"{FILLER}The deposit is {n}.\n" for n in range(6))
    shown = "\n".join(it.text for it in opened({"a.txt": text}).search("deposit").passages)
    assert [shown.count(f"The deposit is {n}.") for n in range(6)] == [1] * 6


def test_one_file_does_not_crowd_out_the_rest(opened):
    others = {f"{n}.txt": f"deposit\n{FILLER}" for n in range(4)}
    assert len(files(opened(others | {"a.txt": "deposit\n" * 9000}), "deposit")) == 5


def test_the_matching_part_of_a_long_line(opened):
    workspace = opened({"a.js": "one\n" + "f(x);" * 4000 + "needle();" + "g(y);" * 4000})
    found = workspace.search("needle")
    [passage] = found.passages
    assert (passage.line, "needle();" in passage.text) == (2, True)
    assert workspace.read_file(found.note.split('"')[1]).passages[0].text.startswith(passage.text)


def test_any_query_gets_bounded_and_verbatim_passages(opened):
    chance = random.Random(0)
    bits = [
        "a",
        "NEAR",
        "OR",
        "x_y",
        "租金",
        "é",
        "48,000",
        "defined:",
        "w" * 700,
        *" \n\n\"'*(^-_",
    ]
    texts = {f"{n}.txt": "ok " + "".join(chance.choices(bits, k=4**n)) for n in range(7)}
    workspace = opened({name: text.encode("utf-8-sig") for name, text in texts.items()})
    bits += ["\0", "\ud800", "\u0301", "txt"]
    for size in [0, 3000, *range(1, 9)] * 15:
        passages = workspace.search("".join(chance.choices(bits, k=size))).passages
        assert sum(len(it.text) for it in passages) <= 5000
        for passage in passages:
            shown = passage.text.split("\n")
            lines = texts[passage.file].split("\n")[passage.line - 1 :][: len(shown)]
            assert passage.text
            assert shown == lines or (len(lines[0]) > 500 and passage.text in lines[0])


def test_a_quoted_phrase_finds_only_itself_if_it_is_anywhere(opened):
    workspace = opened({"a.md": "The notice period is long.", "b.md": "A period of notice."})
    assert [it.file for it in workspace.search('"notice period"').passages] == ["a.md"]
    assert len(workspace.search('"period notice"').passages) == 2
