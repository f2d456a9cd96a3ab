"""Embeds sentences with MiniLM, every layer on the GPU, and ranks them by their likeness to the first."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence

import numpy as np
from checkpoint import Checkpoint
from encoder import STEPS, Encoder
from rich.console import Console
from rich.progress import Progress
from rich.table import Column, Table

from vortex_hdl import Config, Device, VortexError

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = (
    "How can I make this program run faster on a cheap graphics card?",
    "The cat slept on the warm windowsill.",
    "Coalesced memory accesses speed up GPU kernels.",
    "Bread needs flour, water, salt and yeast.",
)


def embed_all(
    device: Device, checkpoint: Checkpoint, sentences: Sequence[list[int]]
) -> tuple[np.ndarray, Counter[tuple[str, str]]]:
    """Returns the sentences' vectors, and the cycles that they took."""
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("starting", total=len(sentences))

        def advance(layer: str, share: float) -> None:
            progress.update(task, description=f"sentence {len(vectors) + 1}, {layer}", advance=share)

        encoder, vectors = Encoder(device, checkpoint.config, checkpoint.weights, advance), []
        for tokens in sentences:
            vectors.append(encoder.embed(tokens))
    return np.array(vectors), encoder.cycles


def cycle_table(cycles: Counter[tuple[str, str]]) -> Table:
    layers = list(dict.fromkeys(layer for layer, _ in cycles))[1:-1]
    headings = [layer.removeprefix("layer ") for layer in layers]
    columns = (Column(heading, justify="right") for heading in (*headings, "all"))
    table = Table("layer", *columns, title="Thousands of cycles", box=None)

    def add(label: str, counts: Sequence[int | None], total: int) -> None:
        table.add_row(label, *("" if count is None else f"{count / 1000:,.0f}" for count in (*counts, total)))

    def of(layer: str) -> int:
        return sum(count for (name, _), count in cycles.items() if name == layer)

    add("embedding", [None] * len(layers), of("embedding"))
    for step in STEPS:
        counts = [cycles[layer, step] for layer in layers]
        add(step, counts, sum(counts))
    add("pooling", [None] * len(layers), of("pooling"))
    add("all", [of(layer) for layer in layers], cycles.total())
    return table


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", nargs="*", default=SENTENCES, metavar="SENTENCE")
    parser.add_argument("--backend", default="verilator", help="default: %(default)s; model is far quicker")
    parser.add_argument(
        "--preset", default="default", help="the GPU that gets the unit; default: %(default)s"
    )
    parser.add_argument(
        "--model", default=MODEL, help="a folder, or a name to download; default: %(default)s"
    )
    parser.add_argument("--json", action="store_true", help="print each sentence's vector and nothing else")
    options = parser.parse_args()
    try:
        config = Config.preset(options.preset).replace(matrix_unit=True)
        checkpoint = Checkpoint(options.model)
        sentences = [checkpoint.tokens(sentence) for sentence in options.sentences]
        with Device(config, options.backend) as device:
            vectors, cycles = embed_all(device, checkpoint, sentences)
    except VortexError as error:
        print(error, file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 130

    if options.json:
        print(vectors.tolist())
        return 0
    likeness = vectors @ vectors[0]
    for index in np.argsort(-likeness, kind="stable"):
        print(f"{likeness[index]:6.3f}  {options.sentences[index]}  ({len(sentences[index])} tokens)")
    if options.backend != "model":
        Console().print("", cycle_table(cycles))
    return 0


if __name__ == "__main__":
    sys.exit(main())
