"""Fonts for figures, chosen by the characters that they have."""

import logging
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_OWN = "DejaVu Sans"  # comes with matplotlib

# Many fonts for other scripts have no bold, and their regular weight will do.
logging.getLogger(font_manager.__name__).addFilter(lambda record: "font weight" not in record.msg)


def families(text: str) -> list[str]:
    """What to write `text` in. The last is for an SVG whose reader has none of the others."""
    return [*dict.fromkeys([_OWN, *filter(None, map(_family_with, text))]), "sans-serif"]


def unwritable(text: str) -> str:
    """The characters of `text` that no installed font has."""
    return "".join(character for character in dict.fromkeys(text) if not _family_with(character))


@cache
def _family_with(character: str) -> str | None:
    own = font_manager.get_font(font_manager.findfont(_OWN))
    if character == "\n" or own.get_char_index(ord(character)):
        return _OWN
    for path in _installed():
        if (font := FT2Font(path)).get_char_index(ord(character)):
            font_manager.fontManager.addfont(path)
            return font.family_name
    return None


@cache
def _installed() -> list[str]:
    """Font files, the fullest first. Matplotlib's own list lacks those installed after it."""
    ranks = {}
    for path in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError):  # damaged, or of bitmaps, as most emoji are
            font = FT2Font(path)
            if font.scalable and "Last" not in font.family_name:  # Last Resort has only boxes
                # In a PDF, matplotlib passes CFF outlines off as TrueType, and readers complain.
                is_cff = not (maxp := font.get_sfnt_table("maxp")) or maxp["version"] != (1, 0)
                ranks[path] = (is_cff, -font.num_glyphs, font.style_name != "Regular", path)
    return sorted(ranks, key=ranks.__getitem__)
