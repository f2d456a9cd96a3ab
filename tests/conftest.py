"""Settings for every test."""

import signal

from hypothesis import HealthCheck, settings

# The same examples on every run and every machine, however slow or busy it is.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")

# A shell starts a background job with Ctrl-C ignored, and the tests that send one would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
