"""Runs a management command in this process, so that it finds the models loaded."""

import io
import os
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

from django.core.management import ManagementUtility


def manage(*arguments, **variables):
    """Gives what `subprocess.run` would. `variables` are in the environment meanwhile."""
    command, status = ["manage.py", *map(str, arguments)], 0
    with (
        patch.dict(os.environ, variables),
        redirect_stdout(io.StringIO()) as output,
        redirect_stderr(io.StringIO()) as errors,
    ):
        try:
            ManagementUtility().fetch_command(command[1]).run_from_argv(command)
        except SystemExit as ending:
            status = ending.code
    return CompletedProcess(command, status, output.getvalue(), errors.getvalue())
