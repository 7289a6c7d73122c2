"""Support tickets made from templates, as forms, macros and retries make them.

A template is one of the model-written tickets in `examples/`, with slots cut into it. Each ticket
fills them anew, and may get a greeting and a signature, which all templates share."""

import csv
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

EXAMPLES = Path(__file__).parents[2] / "examples"

FIRST_NAMES = "Ann Bo Carlos Dev Eve Farid Grace Hana Ivo Jun Kofi Lena Mia Noor Omar Pia Raj Sven".split()
LAST_NAMES = "Adams Baker Chen Diaz Evans Fischer Gupta Haas Ito Jones Khan Lund Moreau Novak".split()
PRODUCTS = (
    "kettle, sofa, tent, headphones, blender, backpack, desk lamp, rain jacket, coffee grinder, yoga mat, "
    "garden hose, baby monitor, wool blanket, phone case, cast iron pan, electric tooth brush"
).split(", ")
#: Phrases with a slot, which are put between a template's words.
SLOTS = ["{product}", "the {product}", "{amount}", "order {id}", "{name}"]
GREETINGS = ["", "Hi,", "Hello,", "Good morning,", "Dear support team,", "Hello, this is {name}."]
SIGNATURES = [
    "",
    "Thanks, {name}",
    "Kind regards,\n{name}",
    "Sent from my phone",
    "Best wishes,\n{name}\nCustomer number {id}",
    "{name}\nThis message and any attachments are confidential and meant only for the addressee. If it has "
    "reached you by mistake, please tell the sender and delete it from all of your devices.",
]
#: A template has a slot for about so many of its words, and at least one.
WORDS_PER_SLOT = 10


class Template(NamedTuple):
    text: str
    label: str


class Ticket(NamedTuple):
    text: str
    label: str
    #: Its template's place among all.
    template: int


@dataclass(frozen=True)
class Style:
    """What kind of export to imitate."""

    name: str
    templates: int
    tickets: int
    fewest_words: int = 5
    most_words: int = 100
    #: Whether there are greetings and signatures.
    is_mail: bool = True
    #: Whether a few templates make most tickets.
    is_skewed: bool = False


STYLES = [
    Style("mail", templates=200, tickets=3000),
    Style("short templates", templates=100, tickets=2000, most_words=12, is_mail=False),
    Style("short templates in mail", templates=100, tickets=2000, most_words=12),
    Style("long templates", templates=100, tickets=1500, fewest_words=18),
    Style("a few copies of each", templates=400, tickets=1600),
    Style("a few common templates", templates=200, tickets=3000, is_skewed=True),
]


def all_templates(style: Style, chance: random.Random) -> list[Template]:
    """Those of the style's lengths, in random order."""
    templates = []
    for name in ("tickets-train.csv", "tickets-test.csv"):
        with open(EXAMPLES / name, encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                words = re.sub(r"[{}]", "", row["text"]).split()
                if style.fewest_words <= len(words) <= style.most_words:
                    for _ in range(max(1, len(words) // WORDS_PER_SLOT)):
                        words.insert(chance.randint(1, len(words)), chance.choice(SLOTS))
                    templates.append(Template(" ".join(words), row["label"]))
    chance.shuffle(templates)
    return templates


def filled(template: str, style: Style, chance: random.Random) -> str:
    if style.is_mail:
        template = f"{chance.choice(GREETINGS)}\n{template}\n{chance.choice(SIGNATURES)}".strip()
    return template.format(
        name=f"{chance.choice(FIRST_NAMES)} {chance.choice(LAST_NAMES)}",
        product=chance.choice(PRODUCTS),
        amount=f"${chance.randint(1, 900)}.{chance.randint(0, 99):02}",
        id=f"{chance.choice('ABKX')}{chance.choice('LMPZ')}-{chance.randint(1000, 999999)}",
    )


def tickets(style: Style, seed: int) -> tuple[list[Ticket], list[Ticket]]:
    """Tickets of the style's number of templates, and some of each template that those lack."""
    chance = random.Random(seed)
    templates = all_templates(style, chance)

    def ticket(number: int) -> Ticket:
        return Ticket(filled(templates[number].text, style, chance), templates[number].label, number)

    seen = range(min(style.templates, len(templates)))
    weights = [1 / (number + 1) if style.is_skewed else 1 for number in seen]
    export = [ticket(number) for number in chance.choices(seen, weights, k=style.tickets)]
    unseen = [ticket(number) for number in range(len(seen), len(templates)) for _ in range(3)]
    return export, unseen
