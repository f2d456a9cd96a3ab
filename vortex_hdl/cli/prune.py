"""`vortex-hdl prune`"""

import argparse
import sys

from ..errors import InputError
from . import options

HELP = "Remove from the cache what has not been used lately"

_MOST_DAYS = 36_500


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The tools that this version installs are kept, since only a network could replace them."
    parser.add_argument(
        "--days", type=options.number, default=30, metavar="N",
        help="keep what was used in the last N days (default: %(default)s)",
    )  # fmt: skip
    parser.add_argument("--dry-run", action="store_true", help="list what would go, and remove nothing")


def execute(arguments: argparse.Namespace) -> int:
    from rich.filesize import decimal

    from ..tools import pruning
    from .doctor import toolsets

    if not 0 <= arguments.days <= _MOST_DAYS:
        raise InputError(f"--days must be from 0 to {_MOST_DAYS:,}, not {arguments.days}")
    before = pruning.size_of(pruning.entries())
    going = pruning.unused(arguments.days, keep={tools.entry for tools in toolsets()})
    if arguments.dry_run:
        print(*going, sep="\n", end="\n" * bool(going))
    else:
        going = list(filter(pruning.remove, going))
    left = pruning.size_of(set(pruning.entries()) - set(going))
    print(
        f"{'Would remove' if arguments.dry_run else 'Removed'} {len(going):,} of the cache's entries, "
        f"{decimal(max(before - left, 0))}, leaving {decimal(left)}",
        file=sys.stderr,
    )
    return 0
