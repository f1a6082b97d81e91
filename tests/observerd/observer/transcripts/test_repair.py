import json
import random

import msgspec

from observerd.observer.transcripts.repair import repaired
from signals.text.files import well_formed

PARTS = [*rb"\ud83d \uDE00 \\ \" \n \u00e9 ud83d NaN a".split(), b"\t", b"\0", b"\xff", "é".encode()]


def test_a_repaired_line_says_what_a_lenient_parser_reads():
    rng = random.Random(1)
    for _ in range(3_000):
        text = b"".join(rng.choices(PARTS, k=rng.randrange(8)))
        expected = well_formed(json.loads(f'"{text.decode(errors="replace")}"', strict=False))
        lead = rng.choice([b"", b"\xef\xbb\xbf", b"\0\0"])
        line = lead + b'{"a":\t"%b", "b": [NaN, -Infinity]}\r\n' % text
        assert msgspec.json.decode(repaired(line)) == {"a": expected, "b": [None, None]}
