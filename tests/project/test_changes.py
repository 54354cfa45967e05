"""What `committee review --diff` reads from a repository, and what it says that it did not."""

import re
import shutil
from pathlib import Path

import docx
import pytest

from tests.support.command import write
from tests.support.reviewing import (
    CART,
    DIVISION,
    UNGUARDED,
    commit,
    finding,
    git,
    repository,
    reviewed,
    reviewers,
    sarif,
)

KEY = "sk-ant-api03-" + "Zx9Qw8" * 8


@pytest.fixture
def read(committee, server):
    """Gives the files that were reviewed, why others were not, and a reviewer's prompt."""
    server.respond = reviewers()

    def read(*arguments):
        server.requests.clear()
        code, outcome = reviewed(committee, *arguments)
        assert code == 0, outcome
        result = outcome["result"]
        left_out = {it["file"]: it["reason"] for it in result["not_reviewed"]}
        return result["reviewed"], left_out, min((it.prompt for it in server.requests), default="")

    return read


def test_no_change_makes_a_run_with_no_call(read, committee):
    repository()
    assert read("--diff", "--fail-on", "low") == ([], {}, "")
    assert "Nothing to review: no changes" in committee("show", "last").out
    assert sarif(committee)["results"] == []


def test_a_change_that_cannot_be_read_does_not_pass_for_no_change(read, committee):
    repository()
    Path("a.bin").write_bytes(bytes(range(256)))
    assert read() == ([], {"a.bin": "is a binary file."}, "")
    shown = committee("show", "last").out
    assert "Nothing was reviewed" in shown and "a.bin is a binary file." in shown


def test_new_line_ends_are_not_worth_a_call(read):
    repository()
    Path("shop/cart.py").write_bytes(CART.replace("\n", "\r\n").encode())
    files, left_out, _ = read()
    assert files == [] and "line ends" in left_out["shop/cart.py"]


def test_a_document_is_compared_by_its_text(read, committee, server):
    def save(fee):
        contract = docx.Document()
        for clause in ("The term is one year.", f"The fee is {fee} a month."):
            contract.add_paragraph(clause)
        contract.save("terms.docx")

    save(400)
    repository()
    save(900)
    server.respond = reviewers(Ines=[finding(file="terms.docx", quote="The fee is 900 a month.")])
    assert re.search(r"-\d\| The fee is 400 a month.\n\+\d\| The fee is 900", read()[2])
    [result] = sarif(committee)["results"]
    assert result["properties"]["found"] and "region" not in str(result["locations"])


def test_before_the_first_commit_everything_is_new(read):
    git("init")
    write("staged.py", "a = 1\n")
    git("add", "staged.py")
    write("loose.py", "b = 2\n")
    files, _, prompt = read("--diff")
    assert files == ["loose.py", "staged.py"] and "+1| a = 1" in prompt and "+1| b = 2" in prompt


def test_each_kind_of_change(read):
    repository()
    write(".gitignore", "*.log\n")
    write("run.sh", "echo hello\n")
    commit()
    git("mv", "shop/cart.py", "shop/basket.py")
    write("shop/basket.py", UNGUARDED)
    Path("shop/report.py").unlink()
    Path("run.sh").chmod(0o755)
    page = "<html><body><p onclick='go()'>Hi</p></body></html>"
    for name in ("-é *.html", "noise.log", "uv.lock", "logo.png", "docs/skip.md"):
        write(name, page)
    write("empty.py", "")
    Path("link").symlink_to("run.sh")
    git("init", "nested")
    write("nested/a.txt", "a")
    files, left_out, prompt = read("--exclude", "docs/")
    assert files == ["-é *.html", "run.sh", "shop/basket.py", "shop/report.py"]
    assert left_out.keys() == {"uv.lock", "logo.png", "docs/skip.md", "link", "nested", "empty.py"}
    for words in (
        "(renamed from shop/cart.py): shop/basket.py",
        "(deleted file): shop/report.py\n```\n-1| from cart import average",
        "(changed, mode 100644 to 100755): run.sh",
        f"+1| {page}",
    ):
        assert words in prompt
    assert read("uv.lock", "--diff")[0] == ["uv.lock"]


def test_secrets_stay_out_on_both_sides(read, committee):
    repository()
    write(".env", "HIDDEN=old-words\n")
    write("prod.env", "HIDDEN=moved-words\n")
    write("settings.py", f'key = "{KEY}"\n')
    write("deploy.txt", f"-----BEGIN RSA PRIVATE KEY-----\n{'MIIEow' * 12}\n")
    commit()
    git("mv", "prod.env", "plain.txt")
    write(".env", "HIDDEN=new-words\n")
    write("settings.py", f'other = "{KEY[:-1]}X"\n')
    write("deploy.txt", "gone\n")
    write(".committee/notes.yml", "HIDDEN: lesson")
    commit(f"Drop {KEY}")
    files, left_out, prompt = read("--diff", "HEAD~1")
    assert files == ["settings.py"] and '-1| key = "[secret]"' in prompt
    assert left_out.keys() == {".env", "plain.txt", "deploy.txt", ".committee/notes.yml"}
    assert not any(secret in prompt for secret in ("HIDDEN", KEY[:20], "MIIEow"))


def test_paths_limit_it_and_names_start_at_the_top(read, monkeypatch):
    repository()
    write("shop/cart.py", UNGUARDED)
    Path("shop/report.py").unlink()
    write("notes.md", "A note.\n")
    monkeypatch.chdir("shop")
    assert read("--diff")[0] == ["notes.md", "shop/cart.py", "shop/report.py"]
    assert read(".", "--diff")[0] == ["shop/cart.py", "shop/report.py"]
    assert read("report.py", "../notes.md", "--diff")[0] == ["notes.md", "shop/report.py"]
    assert read("--diff", "cart.py")[0] == ["shop/cart.py"]
    assert read("--exclude", "./cart.py", "--exclude", "../notes.md")[0] == ["shop/report.py"]


def test_a_reference_means_what_this_branch_did_and_a_range_only_its_commits(read):
    repository()
    git("switch", "--create", "topic")
    write("shop/cart.py", UNGUARDED)
    commit("Drop a needless guard")
    git("switch", "main")
    write("later.md", "Later.\n")
    commit()
    git("switch", "topic")
    write("shop/cart.py", CART + "# Unsaved\n")
    write("loose.md", "Loose.\n")
    assert read("--diff", "main")[0] == ["loose.md", "shop/cart.py"]
    assert read("--diff", "main..topic")[0] == ["later.md", "shop/cart.py"]
    files, _, prompt = read("--diff", "main...topic")
    assert files == ["shop/cart.py"] and "Unsaved" not in prompt
    assert f"8|     {DIVISION}" in prompt and "Drop a needless guard" in prompt


def test_the_users_git_settings_change_nothing_and_run_nothing(read):
    repository()
    write("shop/cart.py", UNGUARDED)
    usual = read()
    write(".git/info/attributes", "*.py diff=mine\n")
    for name in ("diff.external", "diff.mine.textconv"):
        git("config", name, "touch ran")
    for name, value in {"color.ui": "always", "diff.renames": "copies"}.items():
        git("config", name, value)
    assert read() == usual and not Path("ran").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--diff=--output=made"], "No such option"),
        (["--diff=HEAD..--output=made"], "knows no commit"),
        (["--diff", "$(touch made)"], "knows no commit"),
        (["--diff", "mian"], 'knows no commit "mian"'),
        (["shop/crat.py", "--diff"], "neither here nor in the commits"),
        (["..", "--diff"], "lies outside"),
    ],
)
def test_what_is_typed_is_only_looked_up(committee, arguments, complaint):
    repository()
    code, outcome = reviewed(committee, *arguments)
    assert code == 2 and complaint in outcome["error"]["message"] and not Path("made").exists()


def test_without_a_repository_only_files_can_be_reviewed(read, committee):
    repository()
    shutil.rmtree(".git")
    assert "name the files to review" in reviewed(committee)[1]["error"]["remedy"]
    write("shop/.env", "A=b")
    files, left_out, _ = read("shop")
    assert (files, left_out) == (
        ["shop/cart.py", "shop/report.py"],
        {"shop/.env": "may hold secrets."},
    )
