import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vortex_hdl import Config, InputError
from vortex_hdl.config import PRESETS, Sizes

FIELDS = dataclasses.fields(Config)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("default", (1, 8, 8)), ("vortex", (1, 4, 4)), ("tiny", (1, 2, 2)), ("simple", (1, 4, 4))],
)
def test_presets_have_their_documented_shapes(name, shape):
    config = Config.preset(name)
    assert (config.cores, config.warps, config.threads) == shape


def test_the_vortex_preset_has_vortexs_caches():
    config = Config.preset("vortex")
    assert (config.icache_bytes, config.dcache_bytes, config.dcache_ways, config.line_bytes) == (
        16384,
        16384,
        4,
        64,
    )


def test_the_simple_preset_has_every_optimisation_off():
    simple = Config.preset("simple")
    switched_on = [spec.name for spec in FIELDS if getattr(simple, spec.name) is True]
    assert switched_on == ["counters", "stack_check"] and simple.issue_width == 1


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(InputError, match=", ".join(PRESETS)):
        Config.preset("huge")


def test_a_config_is_frozen_and_can_be_a_key():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Config().warps = 2
    assert len({Config(), Config.preset("default"), Config().replace(warps=2)}) == 2


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"warps": 3}, "warps must be a power of two from 1 to 64, not 3"),
        ({"threads": 64}, "threads must be a power of two from 1 to 32, not 64"),
        ({"cores": 0}, "cores must be a power of two from 1 to 32, not 0"),
        ({"cores": True}, "not True"),
        ({"warps": 4.0}, "not 4.0"),
        ({"warps": "4"}, "not '4'"),
        ({"forwarding": 1}, "forwarding must be true or false"),
        ({"dcache_bytes": 256}, "dcache_bytes must be at least 512"),
    ],
)
def test_a_bad_value_is_refused_with_the_range(fields, words):
    with pytest.raises(InputError, match=words):
        Config(**fields)


def test_sizes_keep_to_what_the_shape_needs():
    sizes = Sizes(Config(warps=64, threads=32, line_bytes=16, ipdom_depth=2, barriers=4))
    assert (sizes.ipdom_depth, sizes.barriers, sizes.bus_bytes, sizes.banks) == (64, 32, 16, 4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_overrides_its_base_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "r\xe9glages 1.TOML"
    path.write_text("# caf\xe9\nwarps = 0x10\nforwarding = false\n", encoding=encoding, newline=newline)
    assert Config.load(path) == Config(warps=16, forwarding=False)
    assert Config.load(path, base=Config.preset("tiny")).threads == 2


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"wraps = 4", "did you mean 'warps'"),
        (b"THREADS = 4", "did you mean 'threads'"),
        (b"[gpu]\nwarps = 4", "top level"),
        (b'warps = "4"', "warps must be a power of two"),
        (b"warps = [4]", "warps must be a power of two"),
        (b"warps = 4\nwarps = 8\n", "line 2"),
        (b"warps: 4", "line 1"),
        (b"dcache_bytes = 256", "at least 512"),
        (b"warps = " + b"[" * 5000, "recursion"),
        ("warps = 4".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, data, words):
    (tmp_path / "gpu.toml").write_bytes(data)
    with pytest.raises(InputError, match=rf"gpu\.toml: .*{words}"):
        Config.load(tmp_path / "gpu.toml")


VALUES = st.integers(-2, 70) | st.booleans() | st.floats() | st.none() | st.text(max_size=2)


@given(st.dictionaries(st.sampled_from([spec.name for spec in FIELDS] + ["", "x"]), VALUES, max_size=2))
def test_settings_are_taken_as_given_or_refused(settings):
    try:
        config = Config().replace(**settings)
    except InputError:
        return
    for name, value in settings.items():
        assert (getattr(config, name), type(value)) == (value, type(getattr(Config(), name)))
