"""Keeps the present build of each demo, so that its saves restore in every later dgz."""

from dgz.workbench.project import released
from dgz.workbench.project.bundled import build_arguments
from tests.project.own_stories import compiled

if __name__ == "__main__":
    for name in build_arguments():
        try:
            print(released.keep(name, compiled(name)))
        except released.Clash as clash:
            raise SystemExit(f"error: {clash}") from None
