"""A BERT encoder as launches of the kernels in `encoder.cl`. The host only lays out the weights."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vortex_hdl import Device

KERNELS = Path(__file__).with_suffix(".cl")
#: The tokens that `linear` takes at once.
BLOCK = 16
#: The steps of a layer, by which cycles are counted.
STEPS = "query, key, value", "attention", "projection", "expansion", "GELU", "contraction", "normalisation"


def in_panels(weight: np.ndarray) -> np.ndarray:
    """A matrix of [output][input] as `linear` reads it."""
    outputs, inputs = weight.shape
    panels = weight.reshape(outputs // 8, 8, inputs // 4, 4).transpose(0, 2, 1, 3)
    return np.ascontiguousarray(panels, np.float16)


class Encoder:
    """Turns tokens into a vector of length 1. `config` and `weights` have the names of Hugging Face's BERT.

    `cycles` adds up the launches by layer and step. `advance` is called after each with its layer's name and
    the share of a sentence's work that it stands for.
    """

    def __init__(
        self, device: Device, config: Mapping[str, Any], weights: Mapping[str, np.ndarray],
        advance: Callable[[str, float], None] = lambda layer, share: None,
    ) -> None:  # fmt: skip
        self.cycles: Counter[tuple[str, str]] = Counter()
        self._device, self._weights, self._advance = device, weights, advance
        self._width, self._heads = config["hidden_size"], config["num_attention_heads"]
        self._layers, self._epsilon = config["num_hidden_layers"], config["layer_norm_eps"]
        self._words = weights["embeddings.word_embeddings.weight"].astype(np.float16)
        # A single sentence has only tokens of the first type.
        first_type = weights["embeddings.token_type_embeddings.weight"][0]
        self._places = weights["embeddings.position_embeddings.weight"] + first_type
        self._products = self._layers * self._width * (4 * self._width + 2 * config["intermediate_size"])

    def embed(self, tokens: Sequence[int]) -> np.ndarray:
        self._tokens, self._layer = len(tokens), "embedding"
        state = np.zeros((len(tokens), self._width), np.float32)
        numbers = np.array(tokens, np.int32)
        self._launch("look-up", "look_up", state.shape[::-1], None, numbers, self._words, state)
        packed = self._normalise("embeddings", state, self._places[: len(tokens)])

        for layer in range(self._layers):
            self._layer = f"layer {layer + 1}"
            packed = self._encode(f"encoder.layer.{layer}", state, packed)

        self._layer, lanes = "pooling", self._device.config.threads
        vector = np.zeros(self._width, np.float32)
        self._launch("mean", "pool", lanes, lanes, state, len(tokens), vector)
        return vector

    def _encode(self, name: str, state: np.ndarray, packed: np.ndarray) -> np.ndarray:
        """One layer. It changes `state`, and takes and returns that in the form for `linear`."""
        roles = [f"{name}.attention.self.{role}" for role in ("query", "key", "value")]
        projected, mixed = self._linear("query, key, value", packed, *roles), self._packed(self._width)
        self._launch("attention", "attend", (self._tokens, self._heads), None, projected, mixed)
        change = self._linear("projection", mixed, f"{name}.attention.output.dense")
        packed = self._normalise(f"{name}.attention.output", state, change)

        wide = self._linear("expansion", packed, f"{name}.intermediate.dense")
        activated = self._packed(wide.shape[1])
        self._launch("GELU", "activate", (wide.shape[1], self._tokens), None, wide, activated)
        change = self._linear("contraction", activated, f"{name}.output.dense")
        return self._normalise(f"{name}.output", state, change)

    def _linear(self, step: str, packed: np.ndarray, *names: str) -> np.ndarray:
        weight, bias = (
            np.concatenate([self._weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")
        )
        (outputs, inputs), blocks = weight.shape, len(packed)
        out = np.zeros((blocks * BLOCK, outputs), np.float32)
        self._launch(step, "linear", (outputs, blocks), None, packed, in_panels(weight), bias, out, inputs)
        self._advance(self._layer, weight.size / self._products)
        return out

    def _normalise(self, name: str, state: np.ndarray, change: np.ndarray) -> np.ndarray:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        packed, lanes = self._packed(self._width), self._device.config.threads
        arguments = state, change, gain, bias, self._epsilon, packed
        self._launch("normalisation", "normalise", (lanes, self._tokens), (lanes, 1), *arguments)
        return packed

    def _packed(self, length: int) -> np.ndarray:
        return np.zeros((-(-self._tokens // BLOCK), length // 4, BLOCK, 4), np.float16)

    def _launch(self, step: str, kernel: str, *arguments: Any) -> None:
        options = f"-D WIDTH={self._width} -D HEAD={self._width // self._heads}"
        self.cycles[self._layer, step] += self._device.launch(
            KERNELS, kernel, *arguments, options=options
        ).cycles
