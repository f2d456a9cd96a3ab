from vortex_hdl.backends.interface import ConsoleByte
from vortex_hdl.runtime.console import LONGEST_LINE, Console


def said(tag, text):
    return [ConsoleByte(*tag, value) for value in text]


def test_threads_that_print_in_turn_give_whole_lines():
    pieces = []
    console = Console(pieces.append)
    tags = (0, 0, 0), (0, 0, 1), (0, 1, 0), (1, 0, 0)
    texts = b"one\n", b"two\n", "\xe9!\n".encode(), b"for\n"
    for together in zip(*map(said, tags, texts), strict=True):
        console.add(together)
    assert pieces == [b"".join(texts)]


def test_lines_without_an_end_come_last_in_the_order_in_which_they_began():
    text = bytearray()
    console = Console(text.extend)
    console.add(said((0, 1, 0), b"a") + said((0, 0, 0), b"line\nb") + said((0, 1, 0), b"c"))
    assert text == b"line\n"
    console.flush()
    assert text == b"line\nacb"


def test_an_endless_line_is_not_held_back():
    text = bytearray()
    Console(text.extend).add(said((0, 0, 0), b"x" * (LONGEST_LINE + 5)))
    assert len(text) == LONGEST_LINE
