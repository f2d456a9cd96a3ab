import argparse
import logging
import sys

from .generator import generate
from .search import Failure, check_seed, parse_shape


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.random",
        description="Runs random programs on the RTL, in lock-step with the model.",
    )
    parser.add_argument("--shape", type=parse_shape, default="tiny", help="such as vortex or tiny,cores=4")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1, help="how many seeds to run")
    parser.add_argument("--size", type=int, default=100, help="pieces in a program's loop")
    parser.add_argument("--rounds", type=int, default=2, help="rounds of that loop")
    parser.add_argument(
        "--shrink", type=float, default=60, metavar="SECONDS", help="time to spend on shrinking"
    )
    parser.add_argument("--waves", metavar="FILE.fst", help="record the shrunk failure")
    parser.add_argument("--list", action="store_true", help="print the first seed's program, and run nothing")
    arguments = parser.parse_args()
    options = {"size": arguments.size, "rounds": arguments.rounds}
    if arguments.list:
        print(generate(arguments.seed, arguments.shape, **options).listing())
        return
    logging.disable(logging.WARNING)  # the programs disagree on branches on purpose
    options |= {"shrink_seconds": arguments.shrink, "waves": arguments.waves}
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    try:
        total = sum(check_seed(seed, arguments.shape, **options) for seed in seeds)
    except Failure as failure:
        sys.exit(str(failure))
    print(f"Seeds {seeds[0]} to {seeds[-1]} agree with the model, over {total:,} thread instructions")


if __name__ == "__main__":
    main()
