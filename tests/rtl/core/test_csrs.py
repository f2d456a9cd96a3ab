from random import Random

from tests.rtl.support import drive, simulate
from vortex_hdl import Config
from vortex_hdl.isa.control import Cause
from vortex_hdl.isa.csrs import Csr
from vortex_hdl.isa.instructions import CsrOp
from vortex_hdl.rtl.core.csrs import CsrFile
from vortex_hdl.rtl.layouts import Unit

CONFIG = Config(cores=2, warps=4, threads=8)


async def access(context, csrs, number, operation=None, operand=0, *, warp=2):
    """Takes a CSR instruction through stages R and X. Returns the old value."""
    details = {"immediate": number, "operation": (operation or CsrOp.SET).value, "variant": bool(operation)}
    instruction = {"warp": warp, "mask": 0b1011, "needs": {"unit": Unit.CSR}, "details": details}
    drive(context, csrs.r, valid=1, **instruction)
    await context.tick()
    drive(context, csrs.x, valid=1, first=operand, **instruction)
    value = context.get(csrs.value)
    await context.tick()
    context.set(csrs.x.valid, 0)
    return value


def test_identities_and_counters_read_as_documented():
    csrs = CsrFile(CONFIG)
    expected = {
        0xB02: 5, 0xC02: 3, 0xCC1: 2, 0xCC2: 1, 0xCC3: 0b0101, 0xCC4: 0b1011, 0xF14: 48, 0xFC0: 8, 0xFC1: 4,
        0xFC2: 2, 0xFC3: 0xFFFF_0000, 0x021: 2, 0x022: 48, 0x023: 6, 0x024: 1, 0x025: 8, 0x026: 4, 0x027: 2,
        0xB00: 9, 0xB80: 7, 0xC00: 9, 0xC80: 7, 0x301: 0x4080_1121, 0x300: 0,
    }  # fmt: skip

    async def bench(context):
        drive(context, csrs, core=1, live=0b0101, cycles=7 << 32 | 9)
        drive(context, csrs, thread_instructions=5, warp_instructions=3)
        assert {number: await access(context, csrs, number) for number in expected} == expected

    simulate(csrs, bench)


def test_writes_sets_and_clears_reach_their_own_fields_of_their_own_warp():
    csrs, random = CsrFile(CONFIG), Random(1)
    # The register that holds each CSR, with its lowest bit and its width there.
    fields = {
        Csr.FFLAGS: ("fcsr", 0, 5), Csr.FRM: ("fcsr", 5, 3), Csr.FCSR: ("fcsr", 0, 8),
        Csr.RECONVERGE: ("mode", 0, 2), Csr.MSCRATCH: ("scratch", 0, 32),
    }  # fmt: skip

    async def bench(context):
        drive(context, csrs, start=1, argument=0x1234)
        await context.tick()
        context.set(csrs.start, 0)
        state = {"scratch": 0x1234}
        for _ in range(200):
            number, warp, operand = random.choice(list(fields)), random.randrange(4), random.getrandbits(32)
            name, low, width = fields[number]
            key, bits = name if name == "scratch" else (name, warp), (1 << width) - 1
            old, operation = state.get(key, 0) >> low & bits, random.choice([None, *CsrOp])
            assert await access(context, csrs, number, operation, operand, warp=warp) == old
            new = {None: old, CsrOp.WRITE: operand, CsrOp.SET: old | operand, CsrOp.CLEAR: old & ~operand}
            state[key] = state.get(key, 0) & ~(bits << low) | (new[operation] & bits) << low

    simulate(csrs, bench)


def test_flags_accumulate_and_a_started_warp_inherits_the_mode():
    csrs = CsrFile(CONFIG)

    async def bench(context):
        await access(context, csrs, Csr.FFLAGS, CsrOp.WRITE, 0b00001)
        await access(context, csrs, Csr.RECONVERGE, CsrOp.WRITE, 1)
        for port, raised in zip(csrs.flags, (0b00100, 0b10000), strict=True):
            drive(context, port, warp=2, raised=raised)
        drive(context, csrs, started=0b1001, starter=2)
        await context.tick()
        assert context.get(csrs.automatic) == 0b1101
        assert [await access(context, csrs, Csr.FFLAGS, warp=warp) for warp in (1, 2)] == [0, 0b10101]

    simulate(csrs, bench)


def test_a_dynamic_rounding_mode_is_the_warps_and_a_reserved_one_traps():
    csrs = CsrFile(CONFIG)

    async def bench(context):
        for frm in range(8):
            await access(context, csrs, Csr.FRM, CsrOp.WRITE, frm)
            for field in range(8):
                drive(context, csrs.r, needs={"unit": Unit.FPU}, details={"funct3": field, "variant": 1})
                mode = frm if field == 7 else field
                assert context.get(csrs.funct3) == mode
                assert context.get(csrs.trap) == (Cause.ILLEGAL_ROUNDING_MODE if mode > 4 else Cause.NONE)

    simulate(csrs, bench)
