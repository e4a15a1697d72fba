"""Lets a link type `grandfather clock`, although (collect words) gives the story only `grandfath`.

The story takes the two for the same word, so this changes only what the player sees.
"""

from dgz.codegen.plan.vocabulary import Vocabulary
from dgz.options import Options
from dgz.program.model import Program
from dgz.zcode.text.dictionary import truncate_word


def whole_words(program: Program, options: Options) -> dict[str, str]:
    """For each word that the dictionary has cut, the shortest that it may stand for."""
    charset = Vocabulary(program, options).charset
    shortest: dict[str, str] = {}
    for word in sorted(program.dictionary, key=len):
        if charset.can_encode(word):
            shortest.setdefault(truncate_word(word, charset), word)
    return {cut: word for cut, word in shortest.items() if cut != word}
