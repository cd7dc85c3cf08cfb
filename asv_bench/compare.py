"""Time the installed arraykit beside other libraries, and print the results as Markdown."""

import argparse
import sys

from comparison import busy, features, small, sweep, table

COMMANDS = {"table": table, "sweep": sweep, "small": small, "features": features, "busy": busy}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        module.add_arguments(
            commands.add_parser(
                name, help=module.__doc__.splitlines()[0], description=module.__doc__
            )
        )
    arguments = parser.parse_args()
    return COMMANDS[arguments.command].run(arguments)


if __name__ == "__main__":
    sys.exit(main())
