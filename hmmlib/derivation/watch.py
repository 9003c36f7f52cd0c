"""The runner's agent inside a notebook's kernel."""

import os
import sys
import sysconfig
from dataclasses import asdict

from IPython.display import publish_display_data

from hmmlib.derivation.export import FOLDER_VARIABLE
from hmmlib.derivation.journal import standing
from hmmlib.derivation.outcome import unconsumed


def begin() -> None:
    """Let the notebook import the modules beside it, as JupyterLab does, and leave no bytecode there."""
    sys.dont_write_bytecode = True
    installed = os.path.normcase(sysconfig.get_path("purelib"))
    places = [os.path.normcase(place) for place in sys.path]
    # After the standard library, which a file such as signal.py must not shadow.
    sys.path.insert(
        places.index(installed) if installed in places else len(places), os.environ[FOLDER_VARIABLE]
    )


def report() -> None:
    """Send the runner the claims that stand and the failed checks on which nothing acted."""
    findings = {
        "claims": [asdict(entry) for entry in standing()],
        "ignored": [check.summary for check in unconsumed()],
    }
    publish_display_data({"application/json": findings})
