"""Has Piper speak sentences, and wav2vec 2.0 listen. Usage: acoustics.py SENTENCES OUTPUT.npz

The output has each sentence's log probabilities of the labels, frame by frame.
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import torchaudio
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from transformers import Wav2Vec2FeatureExtractor, Wav2Vec2ForCTC

LISTENER = "facebook/wav2vec2-base-960h"
VOICES = ["en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_US/john/medium/en_US-john-medium"]
SAMPLE_RATE = 16_000


def load_voice(name: str) -> PiperVoice:
    model = hf_hub_download("rhasspy/piper-voices", f"{name}.onnx")
    return PiperVoice.load(model, hf_hub_download("rhasspy/piper-voices", f"{name}.onnx.json"))


def spoken(sentence: str, voice: PiperVoice) -> torch.Tensor:
    samples = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(sentence)])
    return torchaudio.functional.resample(torch.from_numpy(samples), voice.config.sample_rate, SAMPLE_RATE)


def main(sentences: str, output: str) -> None:
    # Piper draws noise for each sentence.
    onnxruntime.set_seed(0)
    torch.set_num_threads(1)
    voices = [load_voice(name) for name in VOICES]
    extractor = Wav2Vec2FeatureExtractor.from_pretrained(LISTENER)
    listener = Wav2Vec2ForCTC.from_pretrained(LISTENER)
    utterances = []
    for number, sentence in enumerate(Path(sentences).read_text().splitlines()):
        sound = spoken(sentence, voices[number % len(voices)])
        features = extractor(sound.numpy(), sampling_rate=SAMPLE_RATE, return_tensors="pt")
        with torch.inference_mode():
            utterances.append(listener(features.input_values).logits[0].log_softmax(-1).numpy())
    np.savez(output, *utterances)


if __name__ == "__main__":
    main(*sys.argv[1:])
