"""Seeded ways to damage bytes, text, JSON and zip archives."""

import copy
import io
import re
import zipfile

ODD_VALUES = [
    *(None, True, False, -1, 0, 1, 2, 3, 11, 12, 200, 2**31, 2**53 - 1, 10**30),
    *(0.5, 0.9, -0.0, 5e-324, 1e-100, 1e-12, 1e15, -1e15, 1e149, 1e300, -1e300),
    *("", " ", "x", "<b>&", "\0", "a\nb", "é😀\u202e", "w" * 80, "w" * 5000, "$\\frac{$"),
    *([], {}, [[]], [0, 0], [1, 0], [0, 5], [1e149, -1e149], ["alpha"], ["a", "a"]),
    *([0, 5e-324, 0, 5e-324], [-9e149, 9e149, -9e149, 9e149], [1, 1 + 1e-15, -2, -1]),
]
_ODD_WORDS = [b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\xff\xff", b"\0\0\0\x10"]


def damaged(random, data):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 2, 5])):
        # Headers and directories lie at the ends.
        near = min(int(random.expovariate(1 / 100)), len(data))
        at = random.choice([near, len(data) - near, *random.choices(range(len(data) + 1), k=2)])
        word, length = random.choice(_ODD_WORDS), random.randint(1, 40)
        match random.randrange(8):
            case 0:
                del data[at : at + random.choice([length, len(data)])]
            case 1:
                data[at:at] = random.choice([random.randbytes(length), data[at : at + length]])
            case 2 | 3 | 4:
                data[at : at + len(word)] = word
            case _:
                data[at : at + 1] = random.randbytes(1)
    return bytes(data)


def reworded(random, text, pieces, longest):
    """With pieces put in, some of them repeated to a great length, and others cut out."""
    for _ in range(random.choice([1, 2, 4, 12])):
        at, piece = random.randint(0, len(text)), random.choice(pieces)
        times = random.choice([0, *[1] * 12, 3, longest // len(piece) // 4, longest // len(piece)])
        text = text[:at] + piece * times + text[at + random.choice([0, 0, 1, 5]) :]
    return text


def places(value):
    """Every (container, key) within nested JSON."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def rearrange(random, tree):
    container, key = random.choice(list(places(tree)))
    match random.randrange(6):
        case 0:
            del container[key]
        case 1 if isinstance(container, list):
            container += [container[key]] * random.choice([1, 11, 101])
        case 2:
            alike = [other[name] for other, name in places(tree) if name == key]
            container[key] = copy.deepcopy(random.choice(alike))
        case _:
            alike = [odd for odd in ODD_VALUES if type(odd) is type(container[key])]
            container[key] = copy.deepcopy(random.choice(random.choice([alike, []]) or ODD_VALUES))


def retagged(random, xml):
    """With an attribute changed or a tag dropped."""
    text = xml.decode()
    found = random.choice(
        list(
            re.finditer(r'"[^"]*"|</?\w[^>]*>', text)
            if random.random() < 0.2
            else re.finditer(r'"[^":/]*"', text)
        )
        or [re.match("", text)]
    )
    odd = ["", "-1", "0", "4000000000", "1e999", "XFD1048576", "ZZZZZZZ9", "A1:XFD1048576", "s"]
    odd += ["A0", "xfd999999", "1000000", "&#88;FD999999"]
    quote = random.choice('""\'')
    new = quote + random.choice(odd) + quote if found[0].startswith('"') else ""
    return (text[: found.start()] + new + text[found.end() :]).encode()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return file.getvalue()
