import json
import random

from signals.text import json_size


def test_the_count_is_exact_wherever_chunks_end(monkeypatch):
    rng = random.Random(1)
    for _ in range(1_000):
        monkeypatch.setattr(json_size, "_CHUNK", rng.randint(1, 9))
        texts = ["".join(rng.choices('\\"{[,:é\n', k=rng.randrange(8))) for _ in range(rng.randint(1, 6))]
        text = json.dumps([{each: each} for each in texts], ensure_ascii=False)
        for data in (text, text.encode()):
            assert json_size.has_more_values(data, 3 * len(texts) - 1)
            assert not json_size.has_more_values(data, 3 * len(texts))
