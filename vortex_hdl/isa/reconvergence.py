"""The constants of automatic reconvergence, which `docs/divergence.md` defines."""

from enum import IntFlag


class Mode(IntFlag):
    """The bits of the CSR RECONVERGE."""

    #: Each lane goes its own way at a branch.
    AUTOMATIC = 1
    #: Lanes yield at the `yield` instruction alone, and never at a back edge.
    DIRECTED = 2


#: Call depths are this many bits, and wrap.
DEPTH_BITS = 8
#: The call depth of a whole warp.
BASE_DEPTH = 128
#: Backward branches after which a path lets the warp's other paths run.
YIELD_INTERVAL = 1024
#: A jump that links to one of these is a call; one through them that links nothing is a return.
LINK_REGISTERS = (1, 5)
