import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
TWO_EXECUTORS = "local-cluster[2,1,1024]"


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def tickets():
    with open(EXAMPLES / "tickets-train.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


@pytest.fixture
def saved(tmp_path):
    """A model's bytes."""

    def content(model):
        model.save(tmp_path / "saved.tgm")
        return (tmp_path / "saved.tgm").read_bytes()

    return content


@pytest.fixture
def command():
    def run(*arguments):
        program = Path(sys.executable).with_name("tallygram")
        return subprocess.run([program, *arguments], capture_output=True, text=True, check=True).stdout

    return run


@pytest.fixture(scope="session")
def session():
    """Real Spark, with executors in processes of their own; through Connect if `TALLYGRAM_SPARK` says so."""
    import pyspark
    from pyspark.sql import SparkSession

    os.environ |= {
        "SPARK_HOME": os.path.dirname(pyspark.__file__),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.maxResultSize": "2m",
        "spark.ui.enabled": "false",
        "spark.master.rest.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "50",
    }
    builder = SparkSession.builder.config(map=settings | {"spark.log.level": "OFF"})
    if os.environ.get("TALLYGRAM_SPARK") == "connect":
        builder = builder.config("spark.connect.grpc.binding.address", "127.0.0.1").remote(TWO_EXECUTORS)
    else:
        builder = builder.master(TWO_EXECUTORS)
    with builder.getOrCreate() as session:
        yield session
