"""The `dgz` command: one module for each subcommand, and the parts that they share."""
