"""An edit changes the bytes of the false text, and no others, in whatever encoding the note is saved."""

import random

import pytest

from observerd.review.edits import changeset
from signals.notes import note
from signals.text.files import Decoded
from store.errors import UserError
from store.ids import digest
from tests.support.reviewing import Desk, rotten

SIMPLIFIED = [
    "提交前必须运行测试",
    "不要直接修改生成的文件",
    "所有金额都以分为单位保存",
    "发布之前请先更新文档",
]
TRADITIONAL = ["提交前必須執行測試", "不要直接修改產生的檔案", "許多功能需要先登入", "發布之前請先更新文件"]
JAPANESE = [
    "コミットの前にテストを実行する",
    "ソースの表示を変更しない",
    "金額は整数で保存します",
    "文書を更新する",
]
KOREAN = [
    "커밋하기 전에 테스트를 실행합니다",
    "생성된 파일은 수정하지 마세요",
    "금액은 정수로 저장합니다",
    "문서를 고칩니다",
]
RUSSIAN = [
    "Запускайте тесты перед коммитом",
    "Не меняйте созданные файлы",
    "Суммы хранятся в копейках",
    "Обновляйте документы",
]
FRENCH = [
    "Vérifiez les données à l’entrée",
    "Ne modifiez pas le code généré",
    "Les coûts sont en €",
    "Ça doit être testé",
]
SAMPLES = {
    "gbk": SIMPLIFIED,
    "gb18030": [*SIMPLIFIED, "检查通过后显示 ✅"],
    "big5": TRADITIONAL,
    "shift_jis": JAPANESE,
    "euc_kr": KOREAN,
    "cp1251": RUSSIAN,
    "cp1252": FRENCH,
    "utf-16": SIMPLIFIED + FRENCH,
    "utf-16-be": RUSSIAN + KOREAN,
    "utf-8": JAPANESE + FRENCH,
    "utf-8-sig": KOREAN,
}
FALSE = "- 部署脚本在 `scripts/deploy.sh`\n"
CHINESE = "".join(f"- {line}\n" for line in SIMPLIFIED)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("encoding", SAMPLES)
def test_approval_and_undo_keep_every_other_byte(world, db, encoding, seed):
    rng = random.Random(f"{encoding}{seed}")
    true = [f"- {line}" for line in SAMPLES[encoding]]
    false, moved = f"{rng.choice(true)}: `scripts/deploy.sh`", f"{rng.choice(true)}: `src/cart.py`"
    lines = rng.sample([*true, false, moved], len(true) + 2)
    newline, mark = rng.choice(["\n", "\r\n"]), "\ufeff" if encoding == "utf-16-be" else ""

    def saved(lines):
        return (mark + "".join(line + newline for line in lines)).encode(encoding)

    desk = Desk(db, rotten(world, {"CLAUDE.md": saved(lines)}))
    file = desk.repo.root / "CLAUDE.md"
    assert [f"- {claim.text}" for claim in desk.claims()] == lines

    cut, fix = desk.about("scripts/deploy.sh"), desk.about("src/cart.py")
    desk.remove(cut)
    desk.approve(fix)
    assert file.read_bytes() == saved(line.replace("cart", "basket") for line in lines if line != false)
    for proposal in rng.sample([cut, fix], 2):
        desk.undo(proposal)
    assert file.read_bytes() == saved(lines)


@pytest.mark.parametrize(
    "data",
    [
        (FALSE + CHINESE).encode() + "- 测试".encode()[:-1],
        (FALSE + "".join(f"- {line}\n" for line in JAPANESE)).replace("脚本在", "").encode("cp932")
        + b"\xfa\x5b\n",
    ],
    ids=["cut off in a character", "a character with two codes"],
)
def test_a_note_that_would_not_be_saved_as_it_was_is_not_edited(world, db, data):
    desk = Desk(db, rotten(world, {"CLAUDE.md": data}))
    with pytest.raises(UserError, match=r"CLAUDE.md reads as .* nothing was written") as refusal:
        desk.remove(desk.about("scripts/deploy.sh"))
    assert "save it as UTF-8" in refusal.value.hint
    assert (desk.repo.root / "CLAUDE.md").read_bytes() == data


@pytest.mark.parametrize(("encoding", "misfit"), [("cp1251", "中"), ("shift_jis", "〜")])
def test_a_fix_that_the_encoding_cannot_hold_is_refused(world, db, encoding, misfit):
    data = "".join(f"- {line}\n" for line in SAMPLES[encoding]).encode(encoding)
    desk = Desk(db, rotten(world, {"CLAUDE.md": data}))
    with pytest.raises(UserError, match=f"cannot hold '{misfit}'"):
        desk.approve(desk.doubt(SAMPLES[encoding][0], fix=f"Run it 2{misfit}3 times"))
    assert (desk.repo.root / "CLAUDE.md").read_bytes() == data


@pytest.mark.parametrize(
    ("rest", "encoding"), [("- Run the tests.\n", "gbk"), (CHINESE, "gbk"), (CHINESE, "utf-8-sig")]
)
def test_undo_writes_in_the_encoding_that_the_note_has_by_then(world, db, rest, encoding):
    false = "- 提交前必须运行测试，部署脚本在 `scripts/deploy.sh`\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": (false + rest).encode("gbk")}))
    desk.remove(cut := desk.about("scripts/deploy.sh"))
    desk.repo.write({"CLAUDE.md": f"{rest}- Be brief.\n".encode(encoding)})
    desk.undo(cut)
    assert (desk.repo.root / "CLAUDE.md").read_bytes() == f"{false}{rest}- Be brief.\n".encode(encoding)


@pytest.mark.parametrize("added", ["", "- Be brief.\n"])
def test_a_note_that_was_misread_at_an_earlier_approval_is_read_anew(world, db, monkeypatch, added):
    text = f"{FALSE}{CHINESE}- 购物车在 `src/cart.py`\n"
    with monkeypatch.context() as earlier:
        for module in (note, changeset):
            earlier.setattr(module, "decode", lambda data: Decoded(data.decode("latin-1"), "latin-1"))
        earlier.setattr(note, "digest", lambda *parts: digest(parts[-1]))
        desk = Desk(db, rotten(world, {"CLAUDE.md": text.encode("gbk")}))
        desk.remove(cut := desk.about("scripts/deploy.sh"))
    file = desk.repo.root / "CLAUDE.md"
    file.write_bytes(file.read_bytes() + added.encode())

    desk.audit()
    assert desk.claims()[0].text == SIMPLIFIED[0]
    desk.approve(desk.about("src/cart.py"))
    desk.undo(cut)
    assert file.read_bytes() == (text.replace("cart", "basket") + added).encode("gbk")
