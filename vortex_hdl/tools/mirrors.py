"""Where the user's settings for conda and mamba say that conda-forge is."""

import os
from pathlib import Path
from typing import Any

from ..errors import ToolError

CHANNEL = "conda-forge"


def conda_forge() -> str:
    """The URL of a mirror, or else the channel's name. The files' keys rank as they do in mamba."""
    settings = _settings()
    for program in "CONDA", "MAMBA":
        if alias := os.environ.get(f"{program}_CHANNEL_ALIAS"):
            settings["channel_alias"] = alias
    match settings:
        case {"mirrored_channels": {"conda-forge": [str(url), *_]}}:
            pass
        case {"custom_channels": {"conda-forge": str(base)}}:
            url = f"{base.rstrip('/')}/{CHANNEL}"
        case {"channels": [*channels]} if urls := list(filter(_is_its_url, channels)):
            url = urls[0]
        case {"channel_alias": str(base)}:
            url = f"{base.rstrip('/')}/{CHANNEL}"
        case _:
            url = CHANNEL
    return os.path.expandvars(url)


def _is_its_url(channel: object) -> bool:
    return isinstance(channel, str) and channel.rstrip("/").endswith(f"/{CHANNEL}")


def _settings() -> dict[str, Any]:
    import yaml

    settings: dict[str, Any] = {}
    for path in filter(os.path.isfile, _files()):
        try:
            found = yaml.safe_load(path.read_bytes()) or {}
        except (OSError, yaml.YAMLError) as error:
            raise ToolError(
                f"Cannot read conda's settings in {path}: {' '.join(str(error).split())}"
            ) from None
        if not isinstance(found, dict):
            raise ToolError(f"Cannot read conda's settings in {path}: they must be keys with values")
        for key, value in found.items():
            earlier = settings.get(key)
            if isinstance(earlier, dict) and isinstance(value, dict):
                value = earlier | value
            elif isinstance(earlier, list) and isinstance(value, list):
                value = value + earlier
            settings[key] = value
    return settings


def _files() -> list[Path]:
    """Each overrides those before it."""

    def named(*variables: str) -> list[Path]:
        return [Path(os.environ[name]).expanduser() for name in variables if os.environ.get(name)]

    def within(*directories: Path) -> list[Path]:
        files = []
        for directory in directories:
            files += (
                directory / ".condarc",
                directory / "condarc",
                *sorted(directory.glob("condarc.d/*.y*ml")),
            )
        return files

    user = Path.home()
    return [
        *within(Path("/etc/conda"), Path("/var/lib/conda"), *named("CONDA_ROOT", "MAMBA_ROOT_PREFIX")),
        *within(*(path / "conda" for path in [*named("XDG_CONFIG_HOME"), user / ".config"]), user / ".conda"),
        user / ".condarc",
        user / ".mambarc",
        *within(*named("CONDA_PREFIX")),
        *named("CONDARC", "MAMBARC"),
    ]
