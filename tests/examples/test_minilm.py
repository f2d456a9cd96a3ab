import importlib
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import erf, softmax

from tests.support import MATRIX, ROOT, TINY
from vortex_hdl import Device

EXAMPLE = ROOT / "examples" / "minilm"
WIDTH, HEADS, INNER, WORDS = 32, 2, 64, 50
CONFIG = {
    "hidden_size": WIDTH, "num_attention_heads": HEADS, "intermediate_size": INNER, "num_hidden_layers": 1,
    "layer_norm_eps": 1e-12,
}  # fmt: skip
LAYER = "encoder.layer.0."


def made_up_weights():
    rng = np.random.default_rng(0)
    tables = {"word": WORDS, "position": 24, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": rng.normal(size=(n, WIDTH)) for name, n in tables.items()
    }
    square = "attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"
    shapes = dict.fromkeys(square, (WIDTH, WIDTH))
    shapes |= {"intermediate.dense": (INNER, WIDTH), "output.dense": (WIDTH, INNER)}
    for name, shape in shapes.items():
        weights[f"{LAYER}{name}.weight"] = rng.normal(size=shape) * 1.5 / shape[1] ** 0.5
        weights[f"{LAYER}{name}.bias"] = rng.normal(size=shape[0]) / 4
    for name in "embeddings", f"{LAYER}attention.output", f"{LAYER}output":
        weights[f"{name}.LayerNorm.weight"] = rng.uniform(0.5, 1.5, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = rng.normal(size=WIDTH) / 4
    return {name: values.astype(np.float32) for name, values in weights.items()}


WEIGHTS = made_up_weights()


def by_numpy(tokens):
    w = {name: values.astype(float) for name, values in WEIGHTS.items()}

    def linear(x, name):
        return x @ w[f"{LAYER}{name}.weight"].T + w[f"{LAYER}{name}.bias"]

    def normalised(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    rows = {"word": tokens, "position": range(len(tokens)), "token_type": 0}
    x = normalised(
        sum(w[f"embeddings.{name}_embeddings.weight"][n] for name, n in rows.items()), "embeddings"
    )
    query, key, value = (
        linear(x, f"attention.self.{role}").reshape(len(x), HEADS, -1).swapaxes(0, 1)
        for role in ("query", "key", "value")
    )
    mixed = softmax(query @ key.swapaxes(1, 2) / (WIDTH / HEADS) ** 0.5, axis=2) @ value
    change = linear(mixed.swapaxes(0, 1).reshape(x.shape), "attention.output.dense")
    x = normalised(x + change, f"{LAYER}attention.output")
    wide = linear(x, "intermediate.dense")
    x = normalised(x + linear(wide * (1 + erf(wide / 2**0.5)) / 2, "output.dense"), f"{LAYER}output")
    return x.mean(0) / np.linalg.norm(x.mean(0))


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return importlib.import_module


def tokens_of(length):
    return np.random.default_rng(length).integers(WORDS, size=length).tolist()


def test_one_layer_on_the_rtl_agrees_with_numpy_and_reports_its_steps(example):
    shares, tokens = [], tokens_of(19)
    with Device(MATRIX) as device:
        encoder = example("encoder").Encoder(device, CONFIG, WEIGHTS, lambda _, share: shares.append(share))
        np.testing.assert_allclose(encoder.embed(tokens), by_numpy(tokens), atol=3e-4)
    assert sum(shares) == pytest.approx(1)
    rows = [list(column.cells) for column in example("rank").cycle_table(encoder.cycles).columns]
    *parts, total = (int(cell.replace(",", "")) for cell in rows[-1])
    assert total == round(encoder.cycles.total() / 1000) == pytest.approx(sum(parts), abs=len(parts) / 2)


@pytest.mark.parametrize("config", [TINY, MATRIX.replace(threads=32, cores=2)], ids=["no unit", "wide"])
def test_the_same_kernels_serve_other_shapes(example, config):
    with Device(config, "model") as device:
        encoder = example("encoder").Encoder(device, CONFIG, WEIGHTS)
        for tokens in map(tokens_of, (1, 16, 17)):
            np.testing.assert_allclose(encoder.embed(tokens), by_numpy(tokens), atol=6e-4)


def rank(*arguments):
    return subprocess.run([sys.executable, EXAMPLE / "rank.py", *arguments], capture_output=True, text=True)


def test_a_folder_without_a_model_is_one_line_of_error(tmp_path):
    done = rank("--model", tmp_path)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1
    assert "config.json" in done.stderr or "[minilm]" in done.stderr


@pytest.mark.minilm
@pytest.mark.parametrize("backend", ["model", "verilator"])
def test_the_real_network_agrees_with_onnx_runtime(example, backend):
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession

    checkpoint = example("checkpoint").Checkpoint(example("rank").MODEL)
    sentences = [*example("rank").SENTENCES, "", "Größe: 東京 🙂", "A sentence that goes on and on. " * 6]
    sentences = sentences[:1] if backend == "verilator" else sentences
    session = InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    with Device(MATRIX, backend) as device:
        encoder = example("encoder").Encoder(device, checkpoint.config, checkpoint.weights)
        for tokens in map(checkpoint.tokens, sentences):
            ids = np.array([tokens])
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            mean = session.run(None, inputs)[0][0].mean(0)
            cosine = encoder.embed(tokens) @ mean / np.linalg.norm(mean)
            print(f"{len(tokens)} tokens: cosine {cosine:.7f}; {encoder.cycles.total():,} cycles so far")
            assert cosine >= 0.9999
    if backend == "verilator":
        assert len(tokens) == 16 and encoder.cycles.total() <= 25_000_000
