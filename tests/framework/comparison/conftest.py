from command_line import cli, outside, store  # noqa: F401
