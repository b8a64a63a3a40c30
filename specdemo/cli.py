import io
import os
import sys


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "specdemo.settings")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # whatever the locale
    from django.db import Error

    from specdemo.management.overview import Utility
    from specdemo.storage.failures import for_operator, is_storage_failure

    try:
        Utility(sys.argv).execute()
    except Error as error:
        if not is_storage_failure(error):
            raise
        raise SystemExit(for_operator(error)) from None
