"""How the time and memory of a build grow with the source, on generated games that use the standard library."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from dgz.cli.console import columns

ROOM_COUNTS = [1, 60, 200, 600]
ROOM = """
#room{n}
(room *)
(name *) {adjective} {noun}
(look *) {description} (notice #thing{n})
(from * go #north to #room{next})
(from #room{next} go #south to *)

#thing{n}
(item *)
(name *) {other_adjective} {other_noun}
(* is #in #room{n})
(descr *)
    (select) {first} (or) {second} (stopping)
    (if) (* is handled) (then) You have held (the *). (endif)
(prevent [take *])
    ~(#room{next} is visited)
    {refusal}
(after [put * #on $Surface])
    (collect $Other) *($Other is #on $Surface) (into $Others)
    {remark} (The $Others) (is $Others) there.
"""


def game(rooms):
    random = Random(1)
    syllables = [first + second for first in "bdfgklmnprstv" for second in ("a", "e", "i", "o", "u", "an", "er")]
    words = ["".join(random.choices(syllables, k=random.randint(1, 3))) for _ in range(1500)]

    def sentence(length):
        return " ".join(random.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=length)) + "."

    parts = ["#player\n(current player *)\n(* is #in #room0)\n"]
    for n in range(rooms):
        names = dict(zip(["adjective", "noun", "other_adjective", "other_noun"], random.sample(words, 4), strict=True))
        prose = {part: sentence(8) for part in ["first", "second", "refusal", "remark"]}
        parts.append(ROOM.format(n=n, next=(n + 1) % rooms, description=sentence(25), **names, **prose))
    return "".join(parts)


def compile_large_games():
    library = Path(os.environ.get("DIALOG_HOME", ""), "stdlib.dg")
    if not library.exists() or sys.platform != "linux":
        print("Not measured: that needs Linux, and DIALOG_HOME set to a checkout of Dialog-IF/dialog")
        return
    rows = [["rooms", "own source", "story bytes", "time", "peak memory"]]
    for rooms in ROOM_COUNTS:
        with tempfile.TemporaryDirectory() as folder:
            source, story = Path(folder, "game.dg"), Path(folder, "game.z8")
            size = source.write_text(game(rooms))
            command = [sys.executable, "-m", "dgz", "build", source, library]
            process = subprocess.Popen(command, env=os.environ | {"XDG_CACHE_HOME": folder}, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0, f"the game of {rooms} rooms does not build"
            costs = f"{usage.ru_utime + usage.ru_stime:.1f} s", f"{usage.ru_maxrss >> 10} MB"
            rows.append([rooms, f"{size >> 10} KB", story.stat().st_size, *costs])
    print(columns(rows, ">>>>>"))
