"""What `specdemo help` prints: our commands with what each does, and then Django's."""

import textwrap

from django.core.management import ManagementUtility, get_commands


class Utility(ManagementUtility):
    def main_help_text(self, commands_only: bool = False) -> str:
        if commands_only or self.settings_exception:
            return super().main_help_text(commands_only)
        ours = {name for name, app in get_commands().items() if app in ("specdemo", "benchmarks")}
        lines = [f"Usage: {self.prog_name} COMMAND. For its options: {self.prog_name} help COMMAND", ""]
        for name in sorted(ours, key=lambda name: (name != "demo", name)):
            summary = self.fetch_command(name).help
            lines += textwrap.wrap(summary, 80, initial_indent=f"  {name:15}", subsequent_indent=" " * 17)
        others = ", ".join(sorted(get_commands().keys() - ours))
        return "\n".join([*lines, "", *textwrap.wrap(f"Django's own commands: {others}.", 80)])
