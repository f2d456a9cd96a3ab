"""Reads a sentence model's files, from a folder or from huggingface.co."""

import json
from pathlib import Path

from vortex_hdl import InputError

#: The longest sentence on which sentence-transformers runs MiniLM.
MOST_TOKENS = 256


class Checkpoint:
    """`model` is a folder, or a name on huggingface.co, whose files are downloaded once."""

    def __init__(self, model: str) -> None:
        try:
            from huggingface_hub import hf_hub_download
            from safetensors.numpy import load_file
            from tokenizers import Tokenizer
        except ImportError as error:
            raise InputError(f"This example needs {error.name}: run pip install '.[minilm]'") from None

        def path(name: str) -> str:
            return str(Path(model, name)) if Path(model).is_dir() else hf_hub_download(model, name)

        try:
            self.config = json.loads(Path(path("config.json")).read_bytes())
            kind = self.config.get("model_type"), self.config.get("hidden_act")
            if kind != ("bert", "gelu"):
                raise ValueError(f"it is a {kind[0]} with {kind[1]}, not a bert with gelu")
            tokenizer = Tokenizer.from_file(path("tokenizer.json"))
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            self.weights = {
                name.removeprefix("bert."): values.astype("float32")
                for name, values in load_file(path("model.safetensors")).items()
            }
        except Exception as error:  # these libraries raise plain Exceptions, among others
            raise InputError(f"Cannot read the model {model}: {str(error).strip().splitlines()[0]}") from None

    def tokens(self, sentence: str) -> list[int]:
        tokens = self._tokenizer.encode(sentence.encode(errors="replace").decode()).ids
        most = min(MOST_TOKENS, self.config["max_position_embeddings"])
        if len(tokens) > most:
            raise InputError(
                f"The sentence {sentence[:30]!r}... has {len(tokens)} tokens; the limit is {most}"
            )
        return tokens
