"""The notice that a provider's terms ask of every page and report made from its data."""

import base64
import io
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from passchoice.errors import DataError

if TYPE_CHECKING:
    from passchoice.data.dataset import Dataset

LOGO_SIZE = (180, 28)  # the most that it takes up, in CSS pixels


def notice(dataset: Dataset) -> str:
    """The provider's logo, name and terms as HTML that needs no other file; "" if it asks none."""
    terms = next(iter(dataset.files.values())).terms()
    if not terms:
        return ""
    logo = _image(terms.logo, dataset.provider) if terms.logo else ""
    text = f"{dataset.credit} {terms.text} {'' if logo else terms.without_logo}"
    return f'<p class="pc-notice">{logo}{escape(text.strip())}</p>'


def _image(path: Path, provider: str) -> str:
    from PIL import Image

    try:
        with Image.open(path) as original:
            image = original.convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise DataError(f"{path} cannot be read as a picture. Replace it, or remove it.") from error
    image.thumbnail((2 * LOGO_SIZE[0], 2 * LOGO_SIZE[1]))  # twice over, for sharp screens
    image.save(file := io.BytesIO(), "png")
    return (
        f'<img alt="{escape(provider)} logo" width="{image.width // 2}" '
        'style="background:#fff;padding:4px;margin-right:8px;vertical-align:middle" '
        f'src="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}">'
    )
