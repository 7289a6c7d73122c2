"""The `words` tokeniser with `--case lower`, stated independently, to give peers the same tokens."""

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
