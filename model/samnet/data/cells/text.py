"""Text as it is compared."""

import unicodedata

# Letter case counts here: "Na" is sodium.
MISSING = frozenset({"", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null"})


def tidy(text: str) -> str:
    """Undo what keyboards and exports do to text: full-width forms, padding, the typographic minus."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return text.strip(" \t\r\n\0")


def fold(text: str) -> str:
    """The form in which names are compared."""
    return tidy(text).casefold()
