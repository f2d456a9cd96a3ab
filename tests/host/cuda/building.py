from pathlib import Path

from tests.host.support import VORTEX_HDL, exports, run_host
from tests.support import DEFAULT

PROGRAMS = Path(__file__).parent / "programs"
MODEL = "--backend=model"


def nvcc(*words, **options):
    return run_host([VORTEX_HDL, "cuda", *words], {}, **options)


def run(*command, config=DEFAULT, flags=()):
    return run_host(command, exports(config, *flags))


def assert_all_as_expected(done):
    met, _, made = done.stdout.splitlines()[-1].removesuffix(" as expected").partition(" of ")
    assert (done.returncode, met) == (0, made), done.stdout + done.stderr
