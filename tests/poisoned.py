"""`manage.py`, but a text with the word POISON kills the process that reads it."""

import os
import signal
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from inkling.scoring.ensemble import Ensemble
from personality_site.cli import main

outputs = Ensemble.outputs


def poisoned(self, window, states):
    if "POISON" in window.text:
        os.kill(os.getpid(), signal.SIGKILL)
    return outputs(self, window, states)


Ensemble.outputs = poisoned
main()
