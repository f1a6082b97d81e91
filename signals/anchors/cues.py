"""The words that change what a mention means, in the languages that notes are most often written in."""

import re
from functools import cached_property

_UNSPACED = re.compile(r"[^\x00-\u2600]")  # beyond alphabets, dashes and arrows


class Cue:
    """Alternatives are separated by white space, and `_` is a space. `unspaced` ones match inside words.

    Text is matched in lower case.
    """

    def __init__(self, words: str, unspaced: str = "") -> None:
        self.words = "|".join(words.split()).replace("_", " ")
        self.unspaced = "|".join(unspaced.split()) or "(?!)"
        self._bounded = rf"(?<![\w-])(?:{self.words})(?![\w-])"

    @cached_property
    def _spaced(self) -> re.Pattern[str]:
        return re.compile(self._bounded)

    @cached_property
    def _any(self) -> re.Pattern[str]:
        return re.compile(f"{self._bounded}|{self.unspaced}")

    def last(self, text: str) -> re.Match[str] | None:
        found = list(self._pattern(text).finditer(text.lower()))
        return found[-1] if found else None

    def search(self, text: str) -> re.Match[str] | None:
        return self._pattern(text).search(text.lower())

    def _pattern(self, text: str) -> re.Pattern[str]:
        return self._any if _UNSPACED.search(text) else self._spaced


_GONE = r"""removed deleted dropped retired renamed replaced superseded moved merged_into folded_into gone
    obsolete deprecated eliminated inlined abandoned reverted entfernt gelöscht umbenannt ersetzt supprimée?s?
    renommée?s? remplacée?s? eliminad[oa]s? removid[oa]s? renombrad[oa] reemplazad[oa] rimoss[oa]
    удал[её]н\w{0,2} переименован\w? замен[её]н\w?"""
_GONE_UNSPACED = "削除 廃止 撤去 移除 删除 刪除 废弃 弃用 不存在 存在しない 삭제 제거 폐기"

GONE = Cue(_GONE, _GONE_UNSPACED)
REMOVED = Cue("removed deleted no_longer_exists?", "削除 删除 移除 삭제")
DENIES_NEXT = Cue(
    rf"""{_GONE} no not never don['’]t doesn['’]t isn['’]t without avoid instead_of rather_than neither nor
    lacks? former(?:ly)? previously old was were replac(?:es|ing) supersedes forbidden banned nicht
    kein\w{{0,2}} niemals statt jamais pas sans nunca não sin sem не нет вместо""",
    "❌ 🚫 不要 禁止 不再 不用 没有 旧 已删除 已移除",
)
DENIES_LAST = Cue(
    rf"""{_GONE} no_longer (?:does|do|did)(?:_not|n['’]t)_exist never_existed
    (?:is|are)_not_(?:used|present|an?) must_not n['’]existe""",
    f"{_GONE_UNSPACED} 使わない 使用しない ではなく 禁止 금지 대신",
)
# After a denial, these show that it is about something other than the existence of what follows.
AFFIRMS = Cue(
    "(?:hand-)?edit modify touch change forget skip bypass only just in into to from via see but by with for"
)
HEDGE = Cue(
    rf"""{_GONE} no_longer (?<!is_)(?<!are_)used_to former(?:ly)? previous(?:ly)? originally legacy was were
    migrated replac(?:es?|ing) renam(?:es?|ing) remov(?:e|al|ing) delet(?:e|ion|ing) not_exist \w+n['’]t_exist
    früher antes раньше if optional(?:ly)? (?:when|where)_(?:present|available|applicable) or_equivalent
    or_similar will would could might consider""",
    f"{_GONE_UNSPACED} 旧 以前 移行 迁移 重命名 이전 可选 任意 場合 如果",
)
EXAMPLE = Cue(
    r"""e\.?g\.? i\.e\. ex\. examples? for_instance such_as like say sample naming named conventions?
    template prefix suffix good bad wrong correct incorrect beispiel\w? z\._?b\. exemples? ejemplos?
    exemplos? например пример\w? (?:pascal|camel|snake|kebab)\W?case""",
    "例 比如 如 命名 예시 예: ❌",
)
EXAMPLES_BELOW = Cue(
    "examples? naming template best_practices beispiele? exemples? ejemplos? exemplos?", "例 命名 예시"
)
PLANNED = Cue(
    r"""todo planned (?:implementation|migration|action)_plans? proposed proposal future roadmap
    to_be not_yet upcoming next_steps?
    (?:target|suggested|recommended)_(?:\w+_)?(?:structure|layout|architecture) backlog ideas?
    to_(?:create|add) new_files geplant
    prévue?s? planead[oa]""",
    "予定 計画 今後 计划 规划 待实现 未実装 예정 계획",
)
CREATES_NEXT = Cue(
    "create add_(?:an?|new) new make_an? introduce extract scaffold touch mkdir erstellen? créer crear criar",
    "新建 创建 新增",
)
GENERATED = Cue(
    r"""(?:auto-?)?generat\w+ (?:git-?)?ignored untracked not_(?:\w+_)?(?:committed|tracked|checked|in_git)
    run-?time outputs? artifacts? creates created produces? produced emits? emitted writes? written saved?
    saves downloaded cached? temporary installed local\Wonly generiert générée?s?
    generad[oa]s? gerad[oa]s?""",
    "生成 出力 输出 생성",
)
FOREIGN = Cue(
    r"""upstream third-party ported_from on_(?:the_)?(?:\S+_)?branch on_the_(?:server|host|device)
    (?:an?other|other|separate|sibling|external|private|their|target|downstream|parent|companion)_(?:\w+_)?repo\w*
    (?:user|consumer|target|other)['’]?s?['’]?_(?:project|repo|app)\w* (?:inside|in)_the_container""",
    "別リポジトリ 上游",
)
RECORD = Cue(
    r"""change_?log (?:recent|latest|past)_(?:\w+_)?(?:changes|updates|work|fixes|sessions?) history
    completed done achievements accomplishments resolved
    (?:session|decision|work|progress|review)_(?:logs?|summary) release_notes archived? post-?mortems?
    (?:past|previous)_(?:mistakes|errors) mistakes_made errore?s?_cometidos?""",
    "履歴 更新日志 变更记录 完了 已完成",
)
DEED = Cue(
    """added fixed created implemented updated refactored changed wrote built completed introduced modified
    resolved shipped merged enhanced improved"""
)
UNFINISHED = Cue(
    r"""not_yet yet_to fixme wip in[-_]progress up_next unresolved
    not_(?:\w+_)?(?:implemented|done|fixed|pushed|merged|committed|wired|started|built|supported|tested)
    open_(?:\w+_)?(?:issues?|items?|questions?|bugs?|findings?)
    still_(?:open|needs?|missing|uses?|used|has|no|pending)
    known_(?:\w+_)?(?:issues?|bugs?|gaps?|problems?|limitations?)
    current_(?:\w+_)?(?:focus|work|tasks?|status) stubbed for_now planned unpushed unmerged
    no_(?:\w+_){0,2}tests? dead_code tech(?:nical)?_debt left_to
    noch_nicht pas_encore pendiente pendente ещё_не""",
    "未実装 未対応 未完 予定 残課題 待办 尚未 未实现 进行中 미구현 예정 진행중",
)
# These head a status report, but in running text they mostly describe behaviour: "fails if it is missing".
UNFINISHED_LABEL = Cue(
    """todo pending next_steps? remaining outstanding stub uncommitted missing lacks? bug blocked findings
    offen"""
)
