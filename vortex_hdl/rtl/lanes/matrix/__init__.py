"""The matrix unit's datapath. `quad.py` joins the stages, and `stages.py` says what passes between them."""

from .quad import MatrixQuad
from .stages import KIND, kind_of

__all__ = ["KIND", "MatrixQuad", "kind_of"]
