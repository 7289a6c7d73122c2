"""Files as their publishers and users saved them: every row must arrive."""

import tempfile
import unittest
from pathlib import Path

from harness.workbench import DATA, output_of, tallygram

RAW = DATA / "raw"
# Each file, the flags that its contents make necessary, its rows, and how many are spam.
FILES = [
    ("spam.csv", "--encoding windows-1252", 5572, 747),
    ("spam.xlsx", "", 5571, 747),
    ("SMSSpamCollection.tsv", "", 5574, 747),
    ("banking77-train.csv", "", 10_003, None),
    ("airline-Tweets.csv", "--label airline_sentiment", 14_640, None),
    ("goemotions-dev.tsv", "--text 1 --label 2 --label-separator ,", 5426, None),
    ("cooking.stackexchange.txt", "", 15_404, None),
    ("ag_news-sample.parquet", "", 2000, None),
]


@unittest.skipUnless(RAW.is_dir(), "the data folder has no raw/")
class UsersFiles(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_rows(self, path: Path, flags: str, rows: int, spam: int | None) -> None:
        model = self.folder / "model.tgm"
        facts = tallygram("train", path, *flags.split(), "--method", "multinomial", "-o", model)
        self.assertEqual(facts["documents"], rows)
        by_label = dict(zip(facts["labels"], facts["label_documents"], strict=True))
        self.assertEqual(by_label.get("spam"), spam)

    def test_tables(self) -> None:
        for name, flags, rows, spam in FILES:
            with self.subTest(name=name):
                self.assert_rows(RAW / name, flags, rows, spam)

    def test_mail(self) -> None:
        output_of("tar", "-xzf", RAW / "mail.tar.gz", "-C", self.folder)
        self.assert_rows(self.folder / "mail", "--format mail", 300, 100)
