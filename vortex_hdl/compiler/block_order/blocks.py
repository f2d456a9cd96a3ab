"""A function's assembly as basic blocks, and back."""

import re
from dataclasses import dataclass, field

from ...errors import CompileError

_OPPOSITES = {"beq": "bne", "blt": "bge", "bltu": "bgeu", "bgt": "ble", "bgtu": "bleu"}
_OPPOSITES |= {"beqz": "bnez", "bltz": "bgez", "bgtz": "blez"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_EXITS = ("ret", "tail", "mret", "sret", "unimp")
#: A far jump, and what takes the address of a label.
_MAY_NAME_A_BLOCK = ("jump", "lui", "addi", "auipc")

#: A `j` reaches 1 MiB. The assembler itself lengthens conditional branches that come to be out of range.
_LINE_LIMIT = 100_000

_LABEL = re.compile(r"(\.L\w+):")
_INSTRUCTION = re.compile(r"\s+([a-z][\w.]*)\s*([^#]*)")
_NAME = re.compile(r"[\w.]+")


@dataclass(eq=False)
class Block:
    """After `lines`, a block goes to `taken` if `condition` holds, and otherwise to `next`."""

    number: int
    label: str
    lines: list[str] = field(default_factory=list)
    #: The mnemonic and register operands of a conditional branch.
    condition: tuple[str, str] | None = None
    taken: "Block | None" = None
    next: "Block | None" = None
    #: Where instructions within `lines` may go: through a jump table, or from inline assembly.
    others: "list[Block]" = field(default_factory=list)
    #: Mnemonics and operands. Inline assembly is one instruction, `asm`.
    instructions: list[tuple[str, str]] = field(default_factory=list)

    def successors(self) -> "list[Block]":
        return [block for block in (self.next, self.taken, *self.others) if block]


class Function:
    """`number` is the function's number in its labels. `tables` gives the labels in each jump table."""

    def __init__(self, lines: list[str], number: str, tables: dict[str, list[str]]) -> None:
        self._number = number
        self._count = 0
        self.blocks = [self.new_block()]
        self.name = lines[0].split()[1].partition(",")[0]
        #: Why the blocks must stay in their order, if they must.
        self.obstacle = f"it has over {_LINE_LIMIT:,} lines of assembly" if len(lines) > _LINE_LIMIT else ""
        self._by_label: dict[str, Block] = {}
        self._address_taken: list[Block] = []
        self._files: list[str] = []
        self._link(self._split(lines))
        self._link_indirect_jumps(tables)

    def new_block(self) -> Block:
        self._count += 1
        return Block(self._count, f".LBB{self._number}_order{self._count}")

    def text(self, order: list[Block]) -> list[str]:
        lines: list[str] = []
        position = {block: index for index, block in enumerate(order)}
        for block, following in zip(order, [*order[1:], None], strict=True):
            if block is not order[0]:
                lines.append(f"{block.label}:")
            lines += block.lines
            target = block.next
            if block.condition and block.taken and target:
                (mnemonic, registers), taken = block.condition, block.taken
                # Of two jumps, the likelier comes first: the one to the earlier block, which stays in a loop.
                if taken is following or (target is not following and position[target] < position[taken]):
                    mnemonic, taken, target = _OPPOSITES[mnemonic], target, taken
                lines.append(f"\t{mnemonic}\t{registers}, {taken.label}")
            if target and target is not following:
                lines.append(f"\tj\t{target.label}")
        # Unwind rules hold from one address to the next, so only those of the first block survive.
        # A file must be declared before the first line that names it.
        first, rest = lines[: len(order[0].lines)], lines[len(order[0].lines) :]
        kept = [line for line in rest if not re.match(r"\s*\.cfi_(?!sections|startproc|endproc)", line)]
        return self._files + first + kept

    def _split(self, lines: list[str]) -> list[tuple[Block, str, str]]:
        """Makes the blocks, and returns their direct jumps as block, attribute and label."""
        jumps: list[tuple[Block, str, str]] = []
        block = self.blocks[0]
        ended = False
        location = None
        inline: list[str] | None = None

        for line in lines:
            if inline is not None:
                block.lines.append(line)
                inline.append(line)
                if line.strip() == "#NO_APP":
                    block.instructions.append(("asm", " ".join(inline)))
                    if not _is_self_contained("\n".join(inline)):
                        self.obstacle = "its inline assembly shares labels or settings between statements"
                    inline = None
                continue

            label = _LABEL.match(line)
            match = _INSTRUCTION.match(line)
            mnemonic, operands = (match[1], match[2].strip()) if match else ("", "")
            address_taken = bool(label) and "Block address taken" in line
            if line.strip() == "#APP":
                mnemonic, inline = "asm", []

            if mnemonic == "j" and not block.instructions and self._follows_branch(block):
                # This is the second half of a two-way branch.
                self.blocks.pop()
                labels = [text for text in block.lines if _LABEL.match(text)]
                block = self.blocks[-1]
                block.lines += labels
            elif address_taken or (label and label[1].startswith(".LBB")):
                if ended or block.instructions or block is self.blocks[0]:
                    block, ended = self._append_block(block, ended, location), False
            elif ended and mnemonic:
                block, ended = self._append_block(block, ended, location), False

            if label:
                self._by_label[label[1]] = block
                if address_taken:
                    self._address_taken.append(block)
            if re.match(r"\s*\.loc\s", line):
                location = re.sub(r" (prologue_end|epilogue_begin)", "", line)

            target = operands.rpartition(",")[2].strip()
            if re.match(r"\s*\.file\s", line):
                self._files.append(line)
            elif mnemonic in _OPPOSITES and target.startswith(".LBB"):
                block.condition = mnemonic, operands.rpartition(",")[0]
                block.instructions.append((mnemonic, ""))
                jumps.append((block, "taken", target))
                block = self._append_block(block, False, location)
            elif mnemonic == "j" and target.startswith(".LBB"):
                jumps.append((block, "next", target))
                ended = True
            elif mnemonic in _OPPOSITES or (
                mnemonic not in _MAY_NAME_A_BLOCK and match and ".LBB" in operands
            ):
                raise self._puzzled(f"`{mnemonic} {operands}`")
            else:
                block.lines.append(line)
                if match:
                    block.instructions.append((mnemonic, operands))
                    ended = mnemonic in (*_EXITS, "jr", "jump", "j")
        return jumps

    def _puzzled(self, what: str) -> CompileError:
        return CompileError(
            f"Cannot order the blocks of {self.name}: the compiler does not understand {what}"
        )

    def _follows_branch(self, block: Block) -> bool:
        """Whether nothing but the fall-through of a conditional branch leads to this, the last block."""
        if len(self.blocks) < 2 or not self.blocks[-2].condition or self.blocks[-2].next is not block:
            return False
        return block not in self._address_taken and not any(text.startswith(".LBB") for text in block.lines)

    def _append_block(self, previous: Block, ended: bool, location: str | None) -> Block:
        block = self.new_block()
        if location:
            block.lines.append(location)
        if not ended:
            previous.next = block
        self.blocks.append(block)
        return block

    def _link(self, jumps: list[tuple[Block, str, str]]) -> None:
        for block, attribute, label in jumps:
            if label not in self._by_label:
                raise self._puzzled(f"a jump to {label}")
            setattr(block, attribute, self._by_label[label])
        for block in self.blocks:
            for mnemonic, operands in block.instructions:
                if mnemonic in ("asm", "jump"):
                    names = _NAME.findall(operands)
                    block.others += [self._by_label[name] for name in names if name in self._by_label]

    def _link_indirect_jumps(self, tables: dict[str, list[str]]) -> None:
        """Follows each table's address through registers and stack slots, to the jumps that use it."""
        if not tables and not self._address_taken:
            return
        entering: dict[Block, dict[str, set[str]]] = {self.blocks[0]: {}}
        work = [self.blocks[0]]
        while work:
            block = work.pop()
            held = dict(entering[block])
            for mnemonic, operands in block.instructions:
                if mnemonic == "jr":
                    labels = [label for name in sorted(held.get(operands, ())) for label in tables[name]]
                    known = [self._by_label[label] for label in labels if label in self._by_label]
                    block.others = list(dict.fromkeys(known)) or self._address_taken
                else:
                    _propagate(mnemonic, operands, held, tables)
            for successor in block.successors():
                before = entering.get(successor)
                merged = dict(before or {})
                for place, names in held.items():
                    merged[place] = merged.get(place, set()) | names
                if merged != before:
                    entering[successor] = merged
                    work.append(successor)


def _propagate(mnemonic: str, operands: str, held: dict[str, set[str]], tables: dict[str, list[str]]) -> None:
    destination, _, source = operands.partition(", ")
    if mnemonic == "sw" and source.endswith("(sp)"):
        destination, source = source, destination
    elif mnemonic in ("asm", "sw", "sh", "sb"):
        return
    names: set[str] = set()
    for name in (source, *_NAME.findall(source)):
        names |= {name} if name in tables else held.get(name, set())
    if names:
        held[destination] = names
    else:
        held.pop(destination, None)


def _is_self_contained(inline: str) -> bool:
    """Whether inline assembly means the same wherever it stands among the function's other statements."""
    defined = set(re.findall(r"(?:^|[\s;])(\d+):", inline))
    if not set(re.findall(r"[\s,(](\d+)[bf]\b", inline)) <= defined:
        return False
    if inline.count(".option push") != inline.count(".option pop"):
        return False
    return not re.search(r"\.(macro|purgem|set|equ)\s", inline)
