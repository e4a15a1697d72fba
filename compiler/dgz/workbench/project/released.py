"""The released builds of the demos. A save belongs to one build, so each is kept for its saves to go on in."""

import zlib
from pathlib import Path
from typing import Final

from dgz.version import VERSION
from dgz.workbench.project import bundled
from dgzvm.atomic import write_whole
from dgzvm.formats.quetzal import Identity
from dgzvm.formats.story import Header

# Makes zlib use the gzip format. Importing gzip itself would delay the first prompt of a demo.
_GZIP: Final = 16 + zlib.MAX_WBITS


class Clash(Exception):
    """A save could not tell two builds apart."""


def folder() -> Path:
    """It has a folder for each version of dgz."""
    return bundled.folder() / "released"


def find(name: str, identity: Identity) -> bytes | None:
    """The build of a demo that a save belongs to, whatever its serial.

    In the first release the serial was the day on which the player compiled it. The checksum does not cover it.
    """
    for path in folder().glob(f"*/{_file_name(name, identity)}"):
        story = zlib.decompress(path.read_bytes(), _GZIP)
        return story[: Header.SERIAL] + identity.serial + story[Header.SERIAL + len(identity.serial) :]
    return None


def is_kept(name: str, story: bytes) -> bool:
    return find(name, Identity.of_story(story)) == story


def keep(name: str, story: bytes) -> Path:
    """Adds a build to those of this version, and never replaces another."""
    identity = Identity.of_story(story)
    if find(name, identity) not in (None, story):
        raise Clash(f"another build of {name} has the same release and checksum; raise its (story release $)")
    path = folder() / VERSION / _file_name(name, identity)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, zlib.compress(story, zlib.Z_BEST_COMPRESSION, _GZIP))
    return path


def _file_name(name: str, identity: Identity) -> str:
    return f"{name}-r{int.from_bytes(identity.release)}-{identity.checksum.hex()}.z8.gz"
