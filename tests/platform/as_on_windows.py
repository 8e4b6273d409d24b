"""Runs commands, given as a JSON list, without the parts of the standard library that Windows lacks."""

import faulthandler
import json
import os
import signal
import sys

# These choose their own way by the platform's name, so they must load as what they are.
import django_q  # noqa: F401
import psutil  # noqa: F401

for name in ["fork", "register_at_fork", "setsid", "killpg", "geteuid", "sched_getaffinity"]:
    delattr(os, name)
for name in ["SIGVTALRM", "SIGKILL", "SIGBUS", "SIGHUP", "SIGALRM", "setitimer", "ITIMER_VIRTUAL"]:
    delattr(signal, name)
del faulthandler.register
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "resource", "termios"]))

from hindsight.cli import main  # noqa: E402

for arguments in json.loads(sys.argv[1]):
    sys.argv[1:] = arguments
    main()
