import codecs
import os
import random

import pytest

from signals.text.files import decode, read_bytes, unicode_text
from store.errors import UserError

TEXT = "# Café\r\n\r\n- See `src/app.py`.\r\n"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-32"),
        TEXT.encode("cp1252"),
    ],
)
def test_every_usual_encoding_reads_the_same(data):
    assert (decode(data).text, decode(data).newline) == (TEXT, "\r\n")


def test_any_bytes_give_text_that_can_be_stored():
    chance = random.Random(1)
    for _ in range(2_000):
        mark = chance.choice([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF32_BE])
        data = mark + bytes(chance.choices(b"\0\0a\n\x81\xd8\xdc\xe9\xff", k=chance.randrange(12)))
        decoded = decode(data)
        assert decoded.text.encode().decode() == decoded.text
        if "\ufffd" not in decoded.text:
            assert decoded.encode(decoded.text) == data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_json_is_read_however_windows_saved_it(encoding):
    assert unicode_text('{"café": 1}\r\n'.encode(encoding)) == '{"café": 1}\r\n'


@pytest.mark.parametrize(
    "text",
    [
        "Plain.\n",
        "Pages say <meta charset='iso-8859-1'>.\n",
        "Pages say <meta charset='shift_jis'>, in ~\\www.\n",
        "a ~{abcd~} b +AOkA6Q- c\n",
        "Red is \x1b[31m.\n",
        "Plain.\n" * 50_000 + "Café → bar.\n",
    ],
    ids=range(6),
)
def test_utf8_is_not_taken_for_what_it_mentions_or_starts_with(text):
    content = decode(text.encode())
    assert (content.text, content.encode("→")) == (text, "→".encode())


def test_a_fifo_or_an_oversized_file_is_refused_by_name(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "big").write_text("x" * 11)
    with pytest.raises(UserError, match="pipe is not a regular file"):
        read_bytes(tmp_path / "pipe", 10)
    with pytest.raises(UserError, match="big is too large"):
        read_bytes(tmp_path / "big", 10)


def test_an_unchanged_audit_does_not_load_the_detector(world):
    repo = world.repo({"CLAUDE.md": TEXT, ".claude/settings.json": "{}"})
    world.configure("[model]\ndaily_calls = 7\n")
    traced = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert "chardet" in repo.run("audit", env=traced).stderr
    assert "chardet" not in repo.run("audit", env=traced).stderr


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("gbk", "购物车逻辑在 `src/cart.py` 中。提交前必须运行测试。"),
        ("big5", "購物車的邏輯在 `src/cart.py` 裡。提交之前必須執行測試。"),
        ("euc-kr", "장바구니 로직은 `src/cart.py` 에 있다. 커밋 전에 테스트를 실행한다."),
        ("cp1251", "Логика корзины находится в `src/cart.py`. Перед коммитом запускайте тесты."),
    ],
)
def test_one_line_in_another_script_is_not_outvoted_by_english(encoding, line):
    english = "- Run the tests before you commit, and keep each function short enough to read.\n" * 30
    text = f"{english}{line}\n{english}"
    assert decode(text.encode(encoding)).text == text
