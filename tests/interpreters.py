"""Plays a story on interpreters other than dgzvm. Saves go in the story's folder."""

import json
import os
import re
import subprocess
import threading
from functools import partial

import pexpect

from tests.tools import need

SECONDS = 120
ASCII_ONLY = {"fizmo"}  # Debian's console version shows "?" for any other character
SAVE_SUFFIXES = {"zvm": ".glksave"}  # what an interpreter adds to the name of a save
# A control sequence of a VT100, or the padding after one.
_CONTROLS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x00")


def _piped(program, options, story, lines):
    done = subprocess.run(
        [need(program), *options, story.name],
        input="".join(f"{line}\n" for line in lines),
        cwd=story.parent,
        env=os.environ | {"LC_ALL": "C.UTF-8", "HOME": str(story.parent)},
        capture_output=True,
        encoding="utf-8",
        timeout=SECONDS,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def _bocfel(story, lines):
    """It speaks RemGlk's protocol: an update in JSON on one line, and then one event in answer."""
    command = [need("emglken"), story.name, "--rem"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    shown, waiting = [], iter(lines)
    with subprocess.Popen(command, cwd=story.parent, **pipes) as child:
        watchdog = threading.Timer(SECONDS, child.kill)
        watchdog.start()
        try:
            _send(child, type="init", gen=0, support=[], metrics={"width": 250, "height": 50})
            for update in map(json.loads, filter(str.strip, child.stdout)):
                assert update["type"] == "update", update
                shown += _text_of(update)
                if "specialinput" in update:
                    answer = {"type": "specialresponse", "response": "fileref_prompt"}
                    _send(child, **answer, gen=update["gen"], value=str(story.parent / next(waiting)))
                elif update.get("input") and not update.get("disable"):
                    wanted = update["input"][0]
                    _send(child, type=wanted["type"], gen=update["gen"], window=wanted["id"], value=next(waiting))
        finally:
            watchdog.cancel()
            child.kill()
    return "".join(shown)


def _send(child, **event):
    print(json.dumps(event), file=child.stdin, flush=True)


def _text_of(update):
    for window in update.get("content", []):
        for paragraph in window.get("text", []):
            yield "" if paragraph.get("append") else "\n"
            yield from (run["text"] for run in paragraph.get("content", []))


def _jzip(story, lines):
    """It needs a terminal. Each line is typed once there is a prompt for it, and a full screen is moved on."""
    command = [need("jzip"), "-m", "-l", "100", "-c", "200", story.name]
    child = pexpect.spawn(
        command[0], command[1:], cwd=story.parent, env={"TERM": "vt100"}, encoding="latin-1", timeout=SECONDS
    )
    child.delaybeforesend = None
    prompt = rf"(\n|{_CONTROLS.pattern})> ?(?:{_CONTROLS.pattern})*$|Default is \S+ ?"
    shown, waiting = "", iter(lines)
    with child:
        while (found := child.expect([prompt, r"\[MORE\]|\[Hit any key to exit\.\]", pexpect.EOF])) != 2:
            shown += child.before + child.after * (found == 0)
            child.send("\r" if found else f"{next(waiting)}\r")
    assert child.exitstatus == 0, shown + child.before
    return _CONTROLS.sub("", shown + child.before)


INTERPRETERS = {
    "frotz": partial(_piped, "dfrotz", ["-m", "-q", "-w", "255", "-h", "255"]),
    "zvm": partial(_piped, "zvm", []),
    "bocfel": _bocfel,
    "fizmo": partial(_piped, "fizmo-console", []),
    "jzip": _jzip,
}


def play_on(interpreter, story, lines):
    """What the story shows. The lines must take it to its end."""
    return INTERPRETERS[interpreter](story, lines)
