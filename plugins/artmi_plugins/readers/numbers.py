"""Numbers as text files spell them."""

import re

from artmi_engine import DelimitedTable

SIGN = f"[-+{DelimitedTable.MINUS_SIGNS}]?"
NUMBER = rf"{SIGN}(?:\d++(?:[.,]\d*+)?|[.,]\d++)(?:[eE]{SIGN}\d++)?"
IS_NUMBER = re.compile(NUMBER)
TO_ASCII = str.maketrans({",": ".", **dict.fromkeys(DelimitedTable.MINUS_SIGNS, "-")})


def to_float(token: str) -> float:
    """A comma is a decimal comma: no label or track format groups its thousands."""
    return float(token.replace(",", ".") if token.isascii() else token.translate(TO_ASCII))
