"""`vortex-hdl selftest`"""

import argparse
import textwrap

HELP = "Check a board's link, memory and lanes, run a kernel on it, and say what to try if a stage fails"

_STAGE_FAILED = 1
_COLUMNS = 110


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It overwrites the GPU's RAM. The status is 1 if a stage fails."
    parser.add_argument(
        "--port", help="the board's serial port; for LiteX, udp://HOST, tcp://HOST or uartbone://DEVICE"
    )
    parser.add_argument(
        "--quick", action="store_true", help="take small samples and hardly wait, as a simulated board needs"
    )


def execute(arguments: argparse.Namespace) -> int:
    from ..selftest import FULL, QUICK, STAGES, Failure, check_board

    width = max(map(len, STAGES))
    for stage, outcome in check_board(arguments.port, QUICK if arguments.quick else FULL):
        failed = isinstance(outcome, Failure)
        _print_after(f"{stage:{width}}  {'FAILED' if failed else 'ok':6}  ", str(outcome))
        if failed:
            for later in list(STAGES)[list(STAGES).index(stage) + 1 :]:
                print(f"{later:{width}}  not run")
            print(f"\nThe stage '{stage}' failed. What to try:")
            for number, remedy in enumerate(outcome.remedies, 1):
                _print_after(f"{number}. ", remedy)
            return _STAGE_FAILED
    print("\nEvery stage passed" + (", on small samples." if arguments.quick else "."))
    return 0


def _print_after(label: str, text: str) -> None:
    print(
        textwrap.fill(
            text, _COLUMNS, initial_indent=label, subsequent_indent=" " * len(label),
            break_long_words=False, break_on_hyphens=False,
        ),
        flush=True,
    )  # fmt: skip
