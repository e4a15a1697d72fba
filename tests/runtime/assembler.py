"""A small assembler for every version, which shares nothing with the interpreter or the compiler.

Statements end at a line break or " ; ". The source starts inside `main`, which has 15 locals, and is followed by
`rtrue`. Operands are numbers, symbols, `sp`, `l1`-`l15` and `g0`-`g239`; `&l1` is a variable's number.

    add l1 2 -> sp ; je sp 5 ?label ; jz l1 ?~rfalse ; label: ; print "text^" ; routine name LOCALS [VALUES...]

`show X...` prints numbers, each with a space after it, and `holds INSTRUCTION` prints whether that branched.
"""

import re
import struct

NAMES = {
    1: "je jl jg dec_chk inc_chk jin test or and test_attr set_attr clear_attr store insert_obj loadw loadb get_prop "
    "get_prop_addr get_next_prop add sub mul div mod call_2s call_2n set_colour throw",
    128: "jz get_sibling get_child get_parent get_prop_len inc dec print_addr call_1s remove_obj print_obj ret jump "
    "print_paddr load call_1n",
    176: "rtrue rfalse print print_ret nop - - restart ret_popped catch quit new_line show_status verify - piracy",
    224: "call_vs storew storeb put_prop read print_char print_num random push pull split_window set_window call_vs2 "
    "erase_window erase_line set_cursor get_cursor set_text_style buffer_mode output_stream input_stream sound_effect "
    "read_char scan_table not call_vn call_vn2 tokenise encode_text copy_table print_table check_arg_count",
    256: "save restore log_shift art_shift set_font - - - - save_undo restore_undo print_unicode check_unicode "
    "set_true_colour",
    384: "open_area close_area close_areas clear_part set_body_class embed show_progress measure_area drop_emphasis "
    "begin_target print_astral",
}
OPCODES = {name: first + at for first, names in NAMES.items() for at, name in enumerate(names.split()) if name != "-"}
EARLY_OPCODES = {"not": 143, "save": 181, "restore": 182, "pop": 185}
WORDS = [",", "box", "lantern", "open", "take"]
# name, parent, sibling, child, attributes, properties
OBJECTS = [
    ("room", 0, 0, 2, [0], {7: b"\x12\x34", 5: b"\x56", 3: b"abcd"}),
    ("box", 1, 3, 0, [1, 31], {}),
    ("lamp", 1, 4, 0, [], {}),
    ("key", 1, 0, 0, [], {}),
]


def pack(codes):
    codes = codes + [5] * (-len(codes) % 3 if codes else 3)
    words = [codes[at] << 10 | codes[at + 1] << 5 | codes[at + 2] for at in range(0, len(codes), 3)]
    return struct.pack(f">{len(words)}H", *words[:-1], words[-1] | 0x8000)


def encode(text, version=5, length=None):
    codes = []
    for character in text:
        if "a" <= character <= "z" or character == " ":
            codes.append(max(ord(character) - 91, 0))
        elif character == ",":
            codes += [5 if version > 2 else 3, 19 if version > 1 else 18]
        else:
            code = 13 if character == "^" else ord(character)
            codes += [5 if version > 2 else 3, 6, code >> 5, code & 31]
    return pack((codes + [5] * length)[:length] if length else codes)


def words(*values):
    return struct.pack(f">{len(values)}H", *(value & 0xFFFF for value in values))


def _objects(version, address):
    small = version <= 3
    entries, tables = words(*range(101, 132 if small else 164)), b""
    first_table = address + len(entries) + len(OBJECTS) * (9 if small else 14)
    for name, parent, sibling, child, attributes, properties in OBJECTS:
        size = 4 if small else 6
        entries += sum(1 << 8 * size - 1 - attribute for attribute in attributes).to_bytes(size)
        entries += bytes([parent, sibling, child]) if small else words(parent, sibling, child)
        entries += words(first_table + len(tables))
        tables += bytes([len(encode(name)) // 2]) + encode(name)
        for number, value in properties.items():
            if small:
                tables += bytes([32 * (len(value) - 1) + number]) + value
            else:
                sizes = [64 * (len(value) - 1) + number] if len(value) <= 2 else [128 + number, 128 + len(value)]
                tables += bytes(sizes) + value
        tables += b"\0"
    return entries + tables


def _statements(source):
    for serial, line in enumerate(re.split(r"\n| ; ", source)):
        name, *rest = re.findall(r'"[^"]*"|\S+', line) or [None]
        if name == "show":
            for operand in rest:
                yield from (["print_num", operand], ["print_char", "32"])
        elif name == "holds":
            yield from ([*rest, f"?yes{serial}"], ["print", '"no "'], ["jump", f"on{serial}"], [f"yes{serial}:"])
            yield from (["print", '"yes "'], [f"on{serial}:"])
        elif name:
            yield [name, *rest]


def _variable(word):
    if word == "sp":
        return 0
    return int(word[1:]) + 16 * (word[0] == "g") if re.fullmatch(r"[lg]\d+", word) else None


def _instruction(name, rest, version, address, symbols):
    opcode = (OPCODES | EARLY_OPCODES if version < 5 else OPCODES)[name]
    branch = rest.pop()[1:] if rest and rest[-1].startswith("?") else None
    store = bytes([_variable(rest[-1])]) if "->" in rest else b""
    if name in ("print", "print_ret"):
        return bytes([opcode]) + encode(rest[0][1:-1], version)
    if name == "jump" and _variable(rest[0]) is None:
        return bytes([opcode]) + words(symbols.get(rest[0], 0) - address - 1)
    types, operands = [], b""
    for word in rest[:-2] if store else rest:
        if _variable(word) is not None:
            kind, value = 2, _variable(word)
        elif word[0] == "&":
            kind, value = 1, _variable(word[1:])
        elif word[0] in "-0123456789":
            kind, value = int(0 <= int(word, 0) < 256), int(word, 0)
        else:
            kind, value = 0, symbols.get(word, 0)
        types.append(kind)
        operands += bytes([value]) if kind else words(value)
    if opcode < 32 and len(types) == 2 and all(types):
        head = bytes([opcode + 64 * (types[0] - 1) + 32 * (types[1] - 1)])
    elif 128 <= opcode < 192:
        head = bytes([opcode + 16 * sum(types)])
    else:
        size = 2 if name in ("call_vs2", "call_vn2") else 1
        type_bytes = int("".join(f"{kind:02b}" for kind in types).ljust(8 * size, "1"), 2).to_bytes(size)
        head = bytes([190, opcode - 256] if opcode >= 256 else [opcode | 192]) + type_bytes
    code = head + operands + store
    if branch is None:
        return code
    target, sense = branch.lstrip("~"), not branch.startswith("~")
    if target in ("rfalse", "rtrue"):
        return code + bytes([128 * sense + 64 + (target == "rtrue")])
    return code + words(0x8000 * sense + (symbols.get(target, 0) - address - len(code) & 0x3FFF))


def build(source, version=5, *, data=None, strings=None, header=None, odd_globals=False, dynamic_code=False):
    """Returns the story and its symbols.

    `data` gives tables in dynamic memory, as bytes or as a function of the symbols, besides `text`, `parse` and
    `scratch`. `strings` have packed addresses. `header` gives words by their address, as numbers or symbols.
    """
    packing = {1: 2, 2: 2, 3: 2, 4: 4, 5: 4, 7: 4, 8: 8}[version]
    offset = 64 if version == 7 else 0
    key_length = 6 if version <= 3 else 9
    keys = sorted(encode(word, version, key_length) + b"\0" for word in WORDS)
    tables = {
        "globals": bytes(480),
        "objects": lambda symbols: _objects(version, symbols["objects"]),
        "abbreviation": encode("the "),
        "abbreviations": lambda symbols: words(symbols["abbreviation"] // 2) * 96,
        "text": bytes([30]) + bytes(33),
        "parse": bytes([4]) + bytes(17),
        "scratch": bytes(64),
        **(data or {}),
        "dictionary": b"\1," + bytes([len(keys[0])]) + words(len(keys)) + b"".join(keys),
    }
    statements = list(_statements(f"start: ; call_vs main -> g239 ; quit ; routine main 15\n{source}\nrtrue"))
    symbols = {}
    for _ in range(2):
        image = bytearray(64)
        for name, table in tables.items():
            image += bytes((len(image) + (odd_globals and name == "globals")) % 2)
            symbols[name] = len(image)
            image += table(dict.fromkeys(tables, 0) | symbols) if callable(table) else table
        for name, *rest in statements:
            if name == "routine":
                image += bytes(-len(image) % packing)
                symbols[rest[0]] = (len(image) - offset) // packing
                count, *values = map(int, rest[1:])
                image += bytes([count]) + (words(*values, *[0] * (count - len(values))) if version < 5 else b"")
            elif name == "bytes":
                image += bytes(int(word, 0) for word in rest)
            elif name.endswith(":"):
                symbols[name[:-1]] = len(image)
            else:
                image += _instruction(name, list(rest), version, len(image), symbols)
        for name, string in (strings or {}).items():
            image += bytes(-len(image) % packing)
            symbols[name] = (len(image) - 2 * offset) // packing
            image += string
    image += bytes(-len(image) % 8)
    image[0], image[0x12:0x18] = version, b"260101"
    fields = {6: "start", 8: "dictionary", 10: "objects", 12: "globals", 0x18: "abbreviations"}
    fields |= {14: len(image) if dynamic_code else "dictionary", 0x1C: sum(image[64:])}
    fields |= {0x1A: len(image) // (8 if version == 7 else packing), 0x28: offset // 8, 0x2A: offset // 4}
    for address, value in (fields | (header or {})).items():
        image[address : address + 2] = words(symbols.get(value, value))
    return bytes(image), symbols


def assemble(source, version=5, **layout):
    return build(source, version, **layout)[0]
