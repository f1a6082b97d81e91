"""Dates that meant something only on the day of writing, and deadlines that have passed."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, datetime

from signals.hygiene.project_notes import Fault, ProjectNotes, on_claim
from signals.notes.markup import prose_only

# Patterns are compiled on first use, which most audits never reach.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DATE = (
    rf"20\d\d[-/.年]\d\d?[-/.月]\d\d?|{_MONTH} (?:{_DAY},? )?20\d\d|{_DAY} (?:of )?{_MONTH},? 20\d\d"
    r"|Q[1-4] 20\d\d|\d\d?[./]\d\d?[./]20\d\d"
)
_SOME = r"(?:\d{1,2}|a few|a couple of|an?|one|two|three|four|five|six|several)"
_ABSOLUTE = rf"(?i){_DATE}|\b{_MONTH} {_DAY}\b|\d月\d"
_RELATIVE = (
    r"(?i)(?<!the )(?<!for )(?<!use )(?<![\w/-])(?:tomorrow|yesterday|tonight|(?:earlier|later) today"
    rf"|(?:next|last|this) (?:week(?:end)?|month|quarter|sprint|{_WEEKDAY})|this (?:morning|afternoon)"
    r"|(?:next|last) (?:year|night)"
    # Alone, these often mean "nowadays", "each Friday" or "how long it takes".
    r"|today(?=,? (?:we|I|the (?:user|team)) \w+ed\b)|(?:(?<!it )is|due|by|until|as of|starting) today"
    rf"|(?:due|until|(?<=finish )by|(?:is|ship|done) by) (?:on )?{_WEEKDAY}"
    rf"|(?:is|due|starts|begins|ships) in {_SOME} (?:day|week|month)s?"
    r"|(?:we|I|was|were|has|have) recently"
    rf"|{_SOME} (?:day|week|month|year)s? (?:ago|from now))(?![\w'’/-])"
    r"|(?<![说声证表])明天|(?<![前之以然])后天|[昨今]天|[两三四五几\d][天周]前|(?<![以之一线如])[下上]个?(?:周(?![期边围])|星期|礼拜)|[下上]个月|本周(?!期)"
)
# Far cheaper, and so looked for first.
_RELATIVE_HINT = (
    r"tomorrow|day|night|recently|next|last|this\s[wmqsa]|ago\b|from\snow"
    r"|weeks?\b|months\b|in\s(?:a|1|one)\smonth|[天周月期拜]"
)
# "Switched to pnpm today", where "only Linux is supported today" means nowadays.
_DONE_TODAY = (
    r"(?i)^(?!.*\b(?:is|are|has|have|not)\b)(?:\w+ ){0,3}[a-z]{2,}ed [^;—]{0,80}\b(today)\b(?![\w'’/-])"
)
_HABIT = (
    r"(?i)\b(?:every|each|daily|whenever|defaults?|e\.g|such as|shows?|filters?|if)\b|today, yesterday|每"
)
_QUOTED = r'"[^"]{1,80}"|“[^”]{1,80}”|「[^」]{1,80}」|(?<!\w)\'[^\']{1,80}\''
_DEADLINE = (
    rf"(?i)\b(until|till|through|by|before|due|deadline|expires?|expiry|ends|eta|no later than"
    r"|(?:scheduled|planned|slated|targeted) for|target date|(?:remove|delete|revert)(?: this)? after"
    r"|will [\w ]{1,40}? on|deadline for [\w -]{1,60}? is)\b"
    rf"(?:[ :*]{{1,5}}(?:is|on|date|the|end|of|eod|{_WEEKDAY},?))"
    rf"{{0,3}}[ :*(]{{1,5}}({_DATE})"
    rf"|(截止|截至|直到)[日期时间到至是为:： ]{{0,5}}({_DATE})"
    rf"|({_DATE})日? ?(?:之?前|截止|到期)"
)
_HISTORY = (
    r"(?i)\b(?:was|were|had|did|used|ran|took|made|done|met|shipped|completed|finished)\b|\[x\]|✅|已|曾"
    r"|\b(?:[a-z]{3,}ed|written|built|sent)\b(?<!need)(?<!finished) (?:on or )?before\b"
)
_PLANNED = r"(?i)\b(?:be|get) \w+|\bis (?:done|made|used)"


def relative_phrase(text: str) -> str | None:
    """A date such as "next week", where nothing beside it says when that was."""
    if not re.search(_RELATIVE_HINT, text.lower()) or re.search(_ABSOLUTE, text):
        return None
    words = re.sub(_QUOTED, "", _flat_prose(text))
    found = re.search(_RELATIVE, words) or re.match(_DONE_TODAY, words)
    return found[found.lastindex or 0] if found and not re.search(_HABIT, words) else None


def passed_deadline(text: str, now: float) -> tuple[str, date] | None:
    """The wording and the day of a deadline that the text still treats as ahead."""
    if not re.search(r"20\d\d", text) or not (found := list(re.finditer(_DEADLINE, _flat_prose(text)))):
        return None
    days = [_day(match[match.lastindex or 0]) for match in found]
    today = datetime.fromtimestamp(now).astimezone().date()
    if re.search(_HISTORY, re.sub(_PLANNED, "", text)) or not all(day and day < today for day in days):
        return None
    return (found[-1][0], days[-1]) if days[-1] else None


def relative_message(phrase: str) -> str:
    return f'"{phrase}" meant something only on the day of writing. Give the date.'


def deadline_message(day: date) -> str:
    return f"This still looks ahead to {day}, which has passed."


def relative_date(project_notes: ProjectNotes) -> Iterator[Fault]:
    for claim in project_notes.prose():
        phrase = relative_phrase(claim.text) if claim.kind != "row" else None  # tables hold labels
        if phrase and not re.search(_ABSOLUTE, " | ".join(claim.context)):
            yield on_claim(claim, phrase, relative_message(phrase), 0.3)


def expired_deadline(project_notes: ProjectNotes) -> Iterator[Fault]:
    for claim in project_notes.prose():
        if passed := passed_deadline(claim.text, project_notes.now):
            wording, day = passed
            # What held "until" a day is over; a task that was due "by" then may still be open.
            is_over = wording.lower().startswith(("until", "till", "through")) and ". " not in claim.text
            message = deadline_message(day)
            yield on_claim(claim, wording, message, 0.45, action="supersede" if is_over else None)


def _flat_prose(text: str) -> str:
    """A phrase may be wrapped over two lines."""
    return re.sub(r"[\r\n]\s*|[\t\xa0]", " ", prose_only(text))


def _day(spelling: str) -> date | None:
    numbers = [int(number) for number in re.findall(r"\d+", spelling)]
    name = re.search("|".join(_MONTHS), spelling.lower())
    try:
        if spelling[0] in "Qq":
            quarter, year = numbers
            return date(year, 3 * quarter, calendar.monthrange(year, 3 * quarter)[1])
        if not name and numbers[0] > 31:
            return date(*numbers)
        if not name:  # of the two readings of 01/02/2025, the later must have passed
            small, large = sorted(numbers[:2])
            return date(numbers[2], small, large) if large > 12 else date(numbers[2], large, small)
        month = _MONTHS.index(name[0]) + 1
        day = numbers[0] if len(numbers) > 1 else calendar.monthrange(numbers[-1], month)[1]
        return date(numbers[-1], month, day)
    except ValueError:
        return None
