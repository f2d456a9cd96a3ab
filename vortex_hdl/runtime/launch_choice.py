"""A list of launches, such as "3,10-12,matmul"."""

import re

from ..errors import InputError

_NUMBERS = re.compile(r"([0-9]{1,18})(?:(-)([0-9]{1,18})?)?")


class LaunchChoice:
    """Numbers count a device's launches from 1, and `7-` goes on for ever. A name is a kernel's."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"rtl_launches must be text, such as '3,10-12,matmul', not {text!r}")
        self.parts = [part.strip() for part in text.split(",")]
        self._spans: dict[str, range] = {}
        for part in self.parts:
            if match := _NUMBERS.fullmatch(part):
                last = match[3] or (1 << 62 if match[2] else match[1])
                self._spans[part] = range(int(match[1]), int(last) + 1)
            span = self._spans.get(part)
            if not (part[:1].isidentifier() if span is None else span and span.start):
                raise InputError(
                    f"{part!r} names no launch: expected a number from 1, a range such as 10-12, or a kernel"
                )

    def matching(self, number: int, name: str) -> set[str]:
        """The parts that choose a launch."""
        return {part for part in self.parts if part == name or number in self._spans.get(part, ())}
