"""The peer for few labels: a sentence transformer's embeddings, with logistic regression on them.

The first run downloads the model and takes minutes. Later ones find the embeddings in the work folder.
"""

import functools
import hashlib
import json
import statistics
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from harness.few_labels import SEEDS, SETS, Split
from harness.timing import table_head, table_row
from harness.workbench import WORK

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 128
TEXTS_PER_BATCH = 16
# The embeddings have length 1, for which scikit-learn's default of 1 is far too strict.
INVERSE_PENALTY = 10


class Encoder:
    def __init__(self) -> None:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self.tokenizer.enable_truncation(MOST_TOKENS)
        self.tokenizer.enable_padding()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.session = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"), options)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # Texts of one length need little padding.
        ordered = sorted(set(texts), key=lambda text: (len(text), text))
        vectors: dict[str, NDArray[np.float32]] = {}
        for start in range(0, len(ordered), TEXTS_PER_BATCH):
            batch = ordered[start : start + TEXTS_PER_BATCH]
            vectors.update(zip(batch, self.embed_batch(batch), strict=True))
        return np.array([vectors[text] for text in texts])

    def embed_batch(self, texts: list[str]) -> NDArray[np.float32]:
        """The mean of each text's tokens' vectors, scaled to length 1."""
        encodings = self.tokenizer.encode_batch(texts)
        ids = np.array([encoding.ids for encoding in encodings], np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = (self.session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


@functools.cache
def encoder() -> Encoder:
    return Encoder()


def embeddings(texts: Sequence[str]) -> NDArray[np.float32]:
    digest = hashlib.sha256(json.dumps([REPOSITORY, MOST_TOKENS, texts]).encode()).hexdigest()
    path = WORK / "minilm" / f"{digest}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, encoder().embed(texts))
    return np.asarray(np.load(path), np.float32)


def accuracy(split: Split) -> float:
    """In percent, on the test rows, after learning from the labelled ones."""
    texts, labels = zip(*split.labelled, strict=True)
    test_texts, truth = zip(*split.test, strict=True)
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000).fit(embeddings(texts), labels)
    return 100 * float(model.score(embeddings(test_texts), truth))


def main(repeats: int) -> None:
    table_head("Set", "MiniLM and logistic regression")
    means = []
    for name in SETS:
        means.append(statistics.mean(accuracy(Split(name, seed)) for seed in SEEDS))
        table_row(name, f"{means[-1]:.1f}")
    table_row("mean", f"{statistics.mean(means):.1f}")
