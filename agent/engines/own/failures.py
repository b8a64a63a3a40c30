"""Turns an exception in the user's code into one line that says what happened, and where."""

import os
import re
import traceback
from pathlib import Path

_OUR_FOLDER = str(Path(__file__).parent)
_SECRET = re.compile("KEY|TOKEN|SECRET|PASS", re.I)

# sys.exit() in the user's code must not end the server, or leave a load unfinished for ever.
FAILURES = (Exception, SystemExit)


def cause_of(error: BaseException) -> str:
    said = str(error)
    for name, value in os.environ.items():
        if _SECRET.search(name) and len(value) > 5:  # visitors see this line
            said = said.replace(value, "[key]")
    cause = ": ".join(filter(None, (type(error).__name__, " ".join(said.split())[:200])))
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(_OUR_FOLDER)
        and not re.search("importlib|contextlib", frame.filename)
    ]
    lines = [frame.lineno for frame in frames if frame.filename == frames[0].filename]
    return f"{cause} ({Path(frames[0].filename).name}:{lines[-1]})" if frames else cause
