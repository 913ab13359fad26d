"""The `bestk` command: one file for each subcommand."""
