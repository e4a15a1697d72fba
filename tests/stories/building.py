"""Builds stories from arguments as `dgz build` takes them."""

import argparse

from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, options_from


def built_with(arguments):
    """A warning fails the build."""
    parser = argparse.ArgumentParser()
    add_source_arguments(parser)
    args = parser.parse_args(["--strict", *map(str, arguments)])
    return build_or_stop(args, options_from(args))
