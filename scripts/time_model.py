"""Prints the speeds of the model, the sanitizer and the RTL on `apps.cl`: `python -m scripts.time_model`.

A speed is the kernel's thread instructions over the processor time of a whole `Device.launch`, copies
included, in the best of several turns. The sanitizer is credited with the instructions of an ordinary build.
"""

from statistics import geometric_mean
from typing import Any

from vortex_hdl import Device, Result
from vortex_hdl.bench.apps import APPS, App

from .time_observers import processor_seconds

#: The options of each column's device, the scale of its inputs, and its turns.
COLUMNS: dict[str, tuple[dict[str, Any], int, int]] = {
    "model": ({"backend": "model"}, 4, 3),
    "sanitizer": ({"sanitize": True}, 1, 3),
    "RTL": ({"backend": "verilator"}, 1, 1),
    "RTL, checked": ({"check": True}, 1, 1),
}


class TimedDevice(Device):
    seconds = 0.0

    def launch(self, *arguments: Any, **options: Any) -> Result:
        before = processor_seconds()
        result = super().launch(*arguments, **options)
        self.seconds = processor_seconds() - before
        return result


def speed(app: App, options: dict[str, Any], turns: int) -> float:
    with Device(backend="model") as plain:
        instructions = app.run(plain)[0].thread_instructions
    with TimedDevice(**options) as device:
        times = []
        for _ in range(turns):
            if not app.run(device)[1]:
                raise SystemExit(f"{app.function} gave a wrong result with {options}")
            times.append(device.seconds)
    return instructions / min(times) / 1e6


def main() -> None:
    print("Million thread instructions a second, on the default shape")
    print(f"{'':10}", *(f"{name:>12}" for name in COLUMNS))
    rows = []
    for name in APPS:
        rows.append([speed(App(name, scale), options, turns) for options, scale, turns in COLUMNS.values()])
        print(f"{name:10}", *(f"{each:12.2f}" for each in rows[-1]), flush=True)
    print(f"{'mean':10}", *(f"{geometric_mean(column):12.2f}" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
