from pathlib import Path

import PIL.Image
import pytest

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.messages import Image
from moollm_committee.project.attachments.collect import attach, value_of
from moollm_committee.specs.attachment import Attachment
from tests.support.command import write
from tests.support.documents import picture, refusal_of, saved


def attached(*patterns):
    return attach(patterns, Path.cwd())


@pytest.fixture
def shots():
    write("shots/notes.md", "Notes")
    for name in ("a.png", "b.png"):
        Path("shots", name).write_bytes(picture())


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp"])
def test_a_picture_is_kept_whole_and_its_bytes_give_its_type(kind):
    Path("a.JPG").write_bytes(data := picture(kind))
    assert attached("a.JPG").files == [
        Attachment("a.JPG", "", picture=Image(f"image/{kind}", data))
    ]


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp"])
def test_a_picture_that_was_cut_short_is_refused(kind):
    assert "is damaged, or is not a PNG" in refusal_of(f"a.{kind}", picture(kind)[:-200])


def test_what_providers_would_reject_is_refused():
    first, second = (PIL.Image.new("L", (4, 4), shade) for shade in (0, 255))
    animation = saved(first, "gif", save_all=True, append_images=[second])
    assert "is an animation" in refusal_of("a.gif", animation)
    assert "8,000 pixels a side" in refusal_of("a.png", picture(size=(8001, 1)))
    assert "3,750,000 bytes" in refusal_of("a.png", picture() + bytes(limits.PICTURE_SIZE))


@pytest.mark.parametrize("pattern", ["shots", "shots/*", "**/*.*"])
def test_a_picture_that_is_only_found_is_left_out(pattern, shots):
    result = attached(pattern, "shots/b.png")
    assert [file.name for file in result.files] == ["shots/notes.md", "shots/b.png"]
    assert result.notes == ["Left out shots/a.png, which is a picture. Name it to attach it."]


def test_a_glob_for_pictures_attaches_them(shots):
    assert [file.name for file in attached("**/*.png").files] == ["shots/a.png", "shots/b.png"]


@pytest.mark.parametrize(
    ("limit", "cause"), [("PICTURES", "1 pictures"), ("ALL_PICTURE_BYTES", "MB of pictures")]
)
def test_too_many_pictures_are_refused(limit, cause, shots, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=rf"{cause}\. The largest .* bytes\)"):
        attached("shots/*.png")


def test_a_picture_cannot_be_an_input(shots):
    with pytest.raises(InputError, match="an input is text"):
        value_of("@shots/a.png", Path.cwd())
