"""Makes a logged error fail the test. Left alone, pyuvm and cocotb print it and pass."""

import logging
from typing import Any

# For PYGPI_USERS: cocotb's own start-up, with ours before the tests.
ENTRY_POINTS = (
    "cocotb.logging:_configure",
    "cocotb._init:init_package_from_simulation",
    f"{__name__}:install",
    "cocotb.regression:_run_regression",
)

_OF_THE_RUNNER = ("gpi", "pygpi", "cocotb.initialize", "cocotb.regression", "cocotb.event_loop")


def install() -> None:
    """A handler would not do, since each pyuvm component keeps its messages to a logger of its own."""
    make_record = logging.getLogRecordFactory()

    def make_or_fail(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        if record.levelno >= logging.ERROR and not record.name.startswith(_OF_THE_RUNNER):
            raise AssertionError(f"{record.filename}:{record.lineno} logged an error: {record.getMessage()}")
        return record

    logging.setLogRecordFactory(make_or_fail)
