"""Our `words` tokeniser and CCNet's normalisation, stated anew, to give peers the same text."""

import functools
import re
import unicodedata

HAN_OR_KANA = re.compile(
    "[\u3005-\u3007\u303b\u3040-\u30ff\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U0001aff0-\U0001b16f\U00020000-\U0003ffff]"
)


@functools.cache
def spaced(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cc", "Cf") or category[0] == "Z":
        return " "
    in_word = category[0] in "LM" or category == "Nd"
    return character if in_word and not HAN_OR_KANA.match(character) else f" {character} "


def words(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", text).lower()
    return text.translate({ord(character): spaced(character) for character in set(text)}).split()


PLAIN = {
    " - ": "2014",
    "!": "FF01",
    '"': "AB BB 201C 201D 201E 300A 300B 300C 300D",
    "%": "FF05",
    "'": "B4 2019",
    "(": "FF08",
    ")": "FF09",
}
PLAIN |= {",": "3001 FF0C", "-": "2013 2501 25BA", ".": "3002", ". ": "FF0E", "...": "2026"}
PLAIN |= {":": "2236 FF1A", ";": "FF1B", "<": "3008", ">": "3009", "?": "FF1F"}
PLAIN |= {"[": "3010", "]": "3011", "~": "FF5E"}


def ccnet(text: str) -> str:
    text = unicodedata.normalize("NFD", text.strip().lower())
    text = re.sub(r"\d", "0", "".join(c for c in text if unicodedata.category(c) != "Mn"))
    text = text.translate({int(code, 16): plain for plain, codes in PLAIN.items() for code in codes.split()})
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "", text)
