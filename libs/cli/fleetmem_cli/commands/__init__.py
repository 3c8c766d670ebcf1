"""Hand-written commands. The module `some_name` defines `command`, which becomes `fleetmem some-name`.

`--help` imports every module here, so each imports what is slow inside its function.
A module with an operation's name replaces that operation's generated command.
"""
