"""Training and scoring on Spark's data frames. It needs `pip install "tallygram[spark]"` on every node.

All work on text is done in Rust on the executors, and no text comes to the driver.
"""

from tallygram.spark._classifier import train_classifier
from tallygram.spark._language_model import train_language_model
from tallygram.spark._score import score

__all__ = ["score", "train_classifier", "train_language_model"]
