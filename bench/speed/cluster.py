"""A language model on Spark, with two executors of one core each on this machine. It needs Java 17."""

import filecmp
import os
import sys
import time

from harness.timing import require, table_head, table_row
from harness.workbench import WORK
from speed import lm

#: A third of the corpus is enough to show the rates.
EVERY_NTH_LINE = 3


def main(_: int) -> None:
    """One round."""
    from pyspark.sql import SparkSession

    from tallygram import LanguageModel, spark

    lm.build_corpus()
    text, ours, alone = WORK / "third.txt", WORK / "cluster.tgm", WORK / "alone.tgm"
    lines = lm.TRAIN.read_text("utf-8").split("\n")[::EVERY_NTH_LINE]
    text.write_text("\n".join(lines), "utf-8")
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    os.environ["SPARK_HOME"] = os.path.dirname(sys.modules["pyspark"].__file__ or "")
    builder = SparkSession.builder.master("local-cluster[2,1,3072]")
    for name, value in [
        ("driver.host", "127.0.0.1"),
        ("driver.bindAddress", "127.0.0.1"),
        ("executor.memory", "3g"),
        ("ui.enabled", "false"),
        ("ui.showConsoleProgress", "false"),
        ("master.rest.enabled", "false"),
        ("sql.shuffle.partitions", "4"),
    ]:
        builder = builder.config(f"spark.{name}", value)
    with builder.getOrCreate() as session:
        frame = session.read.text(str(text))
        # The first job starts the executors and their workers.
        spark.train_language_model(frame.limit(100), "value", shared_dir=WORK)
        start = time.perf_counter()
        spark.train_language_model(frame, "value", shared_dir=WORK).save(ours)
        seconds = time.perf_counter() - start
    LanguageModel.train(lines).save(alone)
    require(filecmp.cmp(ours, alone, shallow=False), "the bytes of one machine")
    tokens = sum(len(line.split()) + 1 for line in lines)
    table_head("Tokens", "Time", "Tokens a second for each core")
    table_row(f"{tokens:,}", f"{seconds:.0f} s", f"{tokens / seconds / 2:,.0f}")
