"""A limit on a tool's CPU time. Unlike one on the time that passes, it is the same on a busy machine."""

import signal

from samnet_flow.tools.process import Command

EXCEEDED = -signal.SIGXCPU  # the exit status of a tool that the limit has stopped


def limited(command: Command, seconds: int) -> Command:
    return ["/bin/sh", "-c", f'ulimit -c 0; ulimit -S -t {seconds}; exec "$@"', "sh", *command]
