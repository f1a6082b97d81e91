"""Tells "X is there" from "X was removed", "never use X", "for example X" and "create X"."""

import re
from functools import lru_cache

from signals.anchors.mention import Mention, Stance
from signals.anchors.pieces import Pieces
from store.records import Claim


def _cue(words: str, unspaced: str = "") -> re.Pattern[str]:
    """`unspaced` is for the scripts that put no space between words."""
    return re.compile(
        rf"(?<![\w-])(?:{words})(?![\w-])" + (f"|{unspaced}" if unspaced else ""), re.IGNORECASE
    )


_GONE = (
    r"removed|deleted|dropped|retired|renamed|replaced|superseded|moved|merged into|folded into|gone|obsolete"
    r"|eliminated|inlined|abandoned|reverted|entfernt|gelöscht|umbenannt|ersetzt|supprimée?s?|renommée?s?"
    r"|remplacée?s?|eliminad[oa]s?|removid[oa]s?|renombrad[oa]|reemplazad[oa]|rimoss[oa]|удал[её]н\w{0,2}"
    r"|переименован\w?|замен[её]н\w?"
)
_GONE_UNSPACED = "削除|廃止|撤去|移除|删除|刪除|废弃|弃用|不存在|存在しない|삭제|제거|폐기"
_DENIES_NEXT = _cue(
    rf"no|not|never|don['’]t|doesn['’]t|isn['’]t|without|avoid|instead of|rather than|neither|nor|lacks?|{_GONE}"
    r"|former(?:ly)?|previously|old|was|were|replac(?:es|ing)|supersedes|forbidden|banned|nicht|kein\w{0,2}"
    r"|niemals|statt|jamais|pas|sans|nunca|não|sin|sem|не|нет|вместо",
    "❌|🚫|不要|禁止|不再|不用|没有|旧|已删除|已移除",
)
_DENIES_LAST = re.compile(
    r"[\s*_)(\]:,—–|-]{0,12}(?:\w{1,20} ){0,2}?(?:(?:is|are|was|were|has|have|had|been|got|now|all|both|since|\w{3,12}ly) ){0,4}"
    rf"(?:{_GONE}|no longer|(?:does|do|did)(?: not|n['’]t) exist|never existed|(?:is|are) not (?:used|present|a)"
    rf"|must not|n['’]existe)\b|[^。，,.]{{0,12}}(?:{_GONE_UNSPACED}|使わない|使用しない|ではなく|禁止)",
    re.IGNORECASE,
)
_NOT_A_DENIAL = _cue(
    r"edit|modify|touch|change|forget|skip|bypass|only|just|in|into|to|from|via|see|but|by|with|use[sd] by"
)
_PAST = _cue(
    rf"{_GONE}|no longer|used to|former(?:ly)?|previous(?:ly)?|originally|legacy|deprecated|old|was|were|had"
    r"|migrated|extracted|split|consolidated|replac(?:es?|ing)|renam(?:es?|ing)|remov(?:e|al|ing)|delet(?:e|ion|ing)"
    r"|not exist|\w+n['’]t exist|stale|outdated|historical\w*|dead|unused|before|früher|ancien\w{0,3}|antes|раньше",
    f"{_GONE_UNSPACED}|旧|以前|原来|移行|迁移|重命名|替代|已删|이전|~~",
)
_EXAMPLE = _cue(
    r"e\.?g\.?|i\.e\.|ex\.|examples?|for instance|such as|like|say|sample|naming|named|conventions?|patterns?|template"
    r"|format|good|bad|wrong|correct|incorrect|beispiel\w?|z\. ?b\.|exemples?|ejemplos?|exemplos?|например|пример\w?",
    "例|比如|如|命名|예시|예:|✅|❌",
)
_PLANNED = _cue(
    r"todo|planned|plans?|proposed|proposal|future|roadmap|will|would|could|might|to be|not yet|upcoming|next steps?"
    r"|consider|suggest\w*|recommend\w*|target (?:structure|state|layout|architecture)|phase \d|backlog|ideas?"
    r"|geplant|prévue?|planead[oa]",
    r"\[ \]|予定|計画|今後|计划|规划|待实现|未実装|예정|계획",
)
_CREATES_NEXT = _cue(
    r"create|add (?:an?|new)|new|make an?|introduce|extract|scaffold|touch|mkdir|erstellen?|créer|crear|criar",
    "新建|创建|新增",
)
_OPTIONAL = _cue(
    r"if (?:\w+ ){0,3}(?:exists?|present|available|missing|any|needed)|optional(?:ly)?|when present|(?:auto-?)?generat\w+"
    r"|(?:git-?)?ignored|untracked|not (?:\w+ )?(?:committed|tracked|checked|in git)|run-?time|outputs?|artifacts?"
    r"|creates|created|produces?|produced|emits?|emitted|writes?|written|saved?|saves|downloaded|cached?|temporary"
    r"|installed|local[- ]only|generiert|générée?s?|generad[oa]s?|gerad[oa]s?",
    "生成|出力|输出|可选|任意|생성",
)
_FOREIGN = _cue(
    r"upstream|(?:an?other|other|separate|sibling|external|private|their|target|downstream|parent|companion)"
    r" (?:\w+ )?(?:repo|repos|repositor(?:y|ies)|projects?|codebase)|(?:user|consumer)['’]?s?['’]? (?:project|repo|app)\w*"
    r"|on (?:the )?(?:\S+ )?branch|on the (?:server|host|device)|(?:inside|in) the container|ported from|third-party",
    "別リポジトリ|上游",
)
_RECORD = _cue(
    r"change ?log|(?:recent|latest|past) (?:\w+ )?(?:changes|updates|work|fixes|sessions?)|history|completed|done"
    r"|resolved|(?:session|decision|work|progress|review) (?:logs?|notes?|summary)|release notes|archived?",
    "履歴|更新日志|变更记录|完了|已完成",
)
_DEED = re.compile(
    r"[\W\d]{0,30}(?:x\] |(?:added|fixed|created|implemented|updated|refactored|changed|wrote|built|completed"
    r"|introduced|modified|resolved|shipped|merged|enhanced|improved)\b)|\W{0,4}20\d\d-\d\d-\d\d",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[;|。；—–→]|[.!?:)]\s|\s--?\s|\*\*:|:\*\*")


def stance_of_claim(claim: Claim, pieces: Pieces) -> Stance:
    """What holds for everything that the claim names."""
    stance = _inherited(claim.context) | _cues(pieces.prose)
    if _DEED.match(pieces.prose):
        stance |= Stance.RECORD
    if claim.kind == "code":
        stance |= Stance.EXAMPLE
    return stance


def stance_at(mention: Mention, pieces: Pieces) -> Stance:
    """What the words right beside a mention add."""
    start, end = _widened(mention, pieces)
    before, after = pieces.prose[max(0, start - 160) : start], pieces.prose[end : end + 120]
    clause = " ".join(_CLAUSE_END.split(before)[-1].split()[-6:])
    stance = Stance.PLAIN
    denials = list(_DENIES_NEXT.finditer(clause))
    if (
        denials
        and not _NOT_A_DENIAL.search(clause, denials[-1].end())
        and not _turns(clause[denials[-1].end() :])
    ):
        stance |= Stance.DENIED
    if _DENIES_LAST.match(" ".join(after.split())) or pieces.text.count("~~", 0, start) % 2:
        stance |= Stance.DENIED
    if _EXAMPLE.search(before):
        stance |= Stance.EXAMPLE
    if _CREATES_NEXT.search(clause) or re.match(
        r"\W{0,6}(?:new\b|を?(?:作成|新規))", after.strip(), re.IGNORECASE
    ):
        stance |= Stance.PLANNED
    return stance


def _turns(between: str) -> bool:
    """Whether the sentence moves on from what it denied, as in "not X, use Y"."""
    return bool(re.search(r"[,(] ?\w", between)) and not re.search(r", ?(?:or|and|nor)$", between)


def _widened(mention: Mention, pieces: Pieces) -> tuple[int, int]:
    for piece in pieces.code:
        if piece.start <= mention.start < piece.start + len(piece.text):
            return piece.start, piece.start + len(piece.text)
    return mention.start, mention.end


def _cues(prose: str) -> Stance:
    cues = (
        (_PAST, Stance.PAST),
        (_PLANNED, Stance.PLANNED),
        (_OPTIONAL, Stance.OPTIONAL),
        (_FOREIGN, Stance.FOREIGN),
    )
    stance = Stance.PLAIN
    for cue, meaning in cues:
        if cue.search(prose):
            stance |= meaning
    return stance


@lru_cache(maxsize=1024)
def _inherited(context: tuple[str, ...]) -> Stance:
    stance = Stance.PLAIN
    for label in context[-3:]:
        prose = re.sub(r"`[^`]*`|\S*/\S*", " ", label)
        stance |= _cues(prose)
        if _RECORD.search(prose) or _DEED.match(prose):
            stance |= Stance.RECORD
        if re.search(r"(?i)\bexamples?\b|\bnaming\b|\btemplate\b|例|命名", prose):
            stance |= Stance.EXAMPLE
    if context and re.match(
        rf"(?i)\W{{0,6}}(?:\w+ ){{0,2}}(?:{_GONE}|never|don['’]t|do not|avoid)\b", context[-1]
    ):
        stance |= Stance.DENIED
    return stance
