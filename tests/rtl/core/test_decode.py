from itertools import cycle
from random import Random

from tests.rtl.support import WORD, drive, simulate
from vortex_hdl import Config
from vortex_hdl.isa.control import Cause
from vortex_hdl.isa.csrs import READ_AS_ZERO, Csr
from vortex_hdl.isa.instructions import INSTRUCTIONS, field_of, immediate_of, lookup
from vortex_hdl.rtl.core.decode import UNITS, Decoder
from vortex_hdl.rtl.layouts import Unit

PC = 0x8000_1000


def decode(words, config=None, **inputs):
    """The needs and details of each word."""
    decoder, decoded = Decoder(config or Config(matrix_unit=True)), []

    async def bench(context):
        drive(context, decoder, pc=PC >> 2, **inputs)
        for word in words:
            context.set(decoder.word, word)
            decoded.append((context.get(decoder.needs), context.get(decoder.details)))

    simulate(decoder, bench)
    return decoded


def with_legal_csr(word):
    row = lookup(word)
    return word & 0xF_FFFF | Csr.MSCRATCH << 20 if row and row.has("csr") else word


def register_of(row, word, letter, field):
    is_float = row.has(f"f{letter}")
    return (field_of(word, field) if is_float or row.has(f"x{letter}") else 0), is_float


def test_every_instruction_gets_its_unit_registers_and_immediate():
    random = Random(1)
    words = [row.match | random.getrandbits(32) & ~row.mask for row in INSTRUCTIONS for _ in range(3)]
    words = [*map(with_legal_csr, words)]
    for word, (needs, details) in zip(words, decode(words), strict=True):
        row = lookup(word)
        unit = Unit.BRANCH if row.has("b") or row.has("j") else UNITS[type(row.operation)]
        assert needs.unit == (Unit.FPU_TO_INTEGER if unit == Unit.FPU and row.has("xd") else unit), row.name
        assert details.operation == row.operation.value, row.name
        third = ("d", "rd") if row.name == "amocas.w" else ("3", "rs3")
        expected = [register_of(row, word, *use) for use in (("d", "rd"), ("1", "rs1"), ("2", "rs2"), third)]
        assert [(item.index, item.is_float) for item in (needs.target, *needs.sources)] == expected, row.name
        for kind in filter(row.has, "isbuj"):
            base = PC if kind in "bj" or row.name == "auipc" else 0
            assert details.immediate == base + immediate_of(word, kind) & WORD, row.name


def test_a_word_that_is_one_bit_from_an_instruction_traps_unless_it_is_another():
    random = Random(2)
    words = [row.match ^ 1 << bit for row in INSTRUCTIONS for bit in range(32) if row.mask >> bit & 1]
    words = [0, WORD, *map(with_legal_csr, random.sample(words, 400))]
    for word, (needs, details) in zip(words, decode(words), strict=True):
        assert (needs.unit == Unit.TRAP) == (lookup(word) is None), hex(word)
        if needs.unit == Unit.TRAP:
            assert (details.operation, details.immediate) == (Cause.ILLEGAL_INSTRUCTION, word)
            assert needs.holds and details.ends_fetch and not needs.marks


def test_a_csr_traps_if_it_is_not_listed_or_is_read_only_and_written():
    numbers = sorted({*Csr, *(number ^ 1 << bit for number in Csr for bit in range(12))})
    forms = cycle(row.match for row in INSTRUCTIONS if row.has("csr"))
    words = [number << 20 | next(forms) for number in numbers]
    words += [word | 1 << 15 + index % 5 for index, word in enumerate(words) if word >> 20 in {*Csr}]
    for word, (needs, details) in zip(words, decode(words), strict=True):
        number, writes = word >> 20, lookup(word).name.startswith("csrrw") or field_of(word, "rs1")
        allowed = number in {*Csr, *READ_AS_ZERO} and not (writes and number >= 0xC00)
        assert (needs.unit == Unit.CSR) == allowed, hex(word)
        assert needs.unit == Unit.CSR or details.operation == Cause.ILLEGAL_CSR


def test_what_marks_holds_drains_and_is_predicted():
    cases = {
        0x00B50533: "",  # add a0, a0, a1
        0x02B50533: "marks",  # mul a0, a0, a1
        0x02B50033: "",  # mul zero, a0, a1
        0x0005A503: "marks",  # lw a0, 0(a1)
        0xC0057053: "marks",  # fcvt.w.s zero, fa0
        0x00102573: "marks holds drains",  # frflags a0
        0x8000D073: "holds",  # csrwi 0x800, 1
        0xCC002573: "marks",  # csrr a0, 0xcc0
        0x28C5A52F: "marks drains",  # amocas.w a0, a2, (a1)
        0x00B50463: "holds",  # beq a0, a1, .+8
        0xFEB50CE3: "holds predicted",  # beq a0, a1, .-8
        0x008000EF: "marks holds predicted",  # jal .+8
        0x00008067: "holds ends_fetch",  # ret
    }
    for (word, expected), (needs, details) in zip(cases.items(), decode(cases), strict=True):
        found = [name for name in ("marks", "holds", "drains") if needs[name]]
        found += [name for name in ("predicted", "ends_fetch") if details[name]]
        assert found == expected.split(), hex(word)


def test_a_simple_core_marks_every_result_and_stops_fetching_at_a_branch():
    (add, _), (_, branch) = decode([0x00B50533, 0xFEB50CE3], Config.preset("simple"))
    assert add.marks and branch.ends_fetch and not branch.predicted


def test_a_word_that_could_not_be_fetched_traps():
    [(needs, details)] = decode([0x00B50533], bus_error=1)
    assert (needs.unit, details.operation) == (Unit.TRAP, Cause.BUS_ERROR)
