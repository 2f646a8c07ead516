"""Stands in for a browser that gives a page little memory, as a phone's does, by capping the engine's."""

import base64
import gzip
import re

MEMORY_SECTION, HAS_MAXIMUM, PAGES_IN_A_MB = 5, 1, 16


def read_number(module: bytes, at: int) -> tuple[int, int]:
    """An unsigned LEB128, and where it ends."""
    end = next(place for place in range(at, len(module)) if module[place] < 0x80) + 1
    return sum((byte & 0x7F) << (7 * nth) for nth, byte in enumerate(module[at:end])), end


def number(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)


def capped(module: bytes, spare_mb: int) -> bytes:
    at = len(b"\0asm") + 4
    while True:
        size, body = read_number(module, at + 1)
        if module[at] == MEMORY_SECTION:
            break
        at = body + size
    # The count of memories, which is one, and its flags come first.
    least, _ = read_number(module, body + 2)
    limits = bytes([1, HAS_MAXIMUM]) + number(least) + number(least + spare_mb * PAGES_IN_A_MB)
    return module[: at + 1] + number(len(limits)) + limits + module[body + size :]


def short_of_memory(page: bytes, spare_mb: int) -> bytes:
    packed = re.search(rb'id="engine">([^<]+)', page)[1]
    module = capped(gzip.decompress(base64.b64decode(packed)), spare_mb)
    return page.replace(packed, base64.b64encode(gzip.compress(module, 1)))
