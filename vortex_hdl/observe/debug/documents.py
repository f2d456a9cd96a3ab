"""The XML in which GDB asks for the GPU's registers and threads."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, tostring

from ...isa.disassembler import REGISTER_NAMES

_POINTERS = {"ra": "code_ptr", "pc": "code_ptr", "sp": "data_ptr", "gp": "data_ptr", "tp": "data_ptr"}


def architecture() -> bytes:
    """With no operating system named, GDB would assume Linux, and step by planting breakpoints."""
    target = Element("target")
    SubElement(target, "architecture").text = "riscv:rv32"
    SubElement(target, "osabi").text = "none"
    integers, floats = (
        SubElement(target, "feature", name=f"org.gnu.gdb.riscv.{part}") for part in ("cpu", "fpu")
    )
    for name in (*REGISTER_NAMES[:32], "pc"):
        SubElement(integers, "reg", name=name, bitsize="32", type=_POINTERS.get(name, "int"))
    for name in REGISTER_NAMES[32:]:
        SubElement(floats, "reg", name=name, bitsize="32", type="ieee_single")
    for name in "fflags", "frm", "fcsr":
        SubElement(floats, "reg", name=name, bitsize="32", type="int")
    return tostring(target)


def threads(entries: Iterable[tuple[str, str, str]]) -> bytes:
    """From each thread's id, its name, and what more there is to say of it."""
    root = Element("threads")
    for id_, name, remark in entries:
        SubElement(root, "thread", id=id_, name=name).text = remark
    return tostring(root)
