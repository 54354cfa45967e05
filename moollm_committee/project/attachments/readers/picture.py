"""Checks that a picture is whole, and of a kind and size that the providers take."""

import warnings
from io import BytesIO

import PIL.Image

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.messages import Image
from moollm_committee.specs.attachment import Attachment

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_SHRINK = "Save a smaller copy. About 2,000 pixels a side is enough."


def read_picture(data: bytes, name: str) -> Attachment:
    if len(data) > limits.PICTURE_SIZE:
        raise InputError(f"is over the limit of {limits.PICTURE_SIZE:,} bytes a picture.", _SHRINK)
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # Of sizes that are refused below.
            PIL.Image.open(BytesIO(data), formats=_FORMATS) as picture,
        ):
            return Attachment(name, "", picture=Image(_checked_type(picture), data))
    except PIL.Image.DecompressionBombError as error:
        raise _too_wide() from error
    except (OSError, SyntaxError, ValueError) as error:
        cause = "is damaged, or is not a PNG, JPEG, GIF or WebP picture."
        raise InputError(cause, "Save it again as PNG or JPEG.") from error


def _checked_type(picture: PIL.Image.Image) -> str:
    if max(picture.size) > limits.PICTURE_SIDE:
        raise _too_wide()
    # A camera's MPO is a JPEG with more pictures after it, such as a depth map.
    kind = "jpeg" if picture.format == "MPO" else str(picture.format).lower()
    if kind != "jpeg" and getattr(picture, "is_animated", False):
        raise InputError("is an animation.", "Save the frame that matters as PNG.")
    picture.load()
    return f"image/{kind}"


def _too_wide() -> InputError:
    return InputError(f"is over the limit of {limits.PICTURE_SIDE:,} pixels a side.", _SHRINK)
