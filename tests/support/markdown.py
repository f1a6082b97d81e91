"""Random notes for property tests. Every claim has a word of its own."""

import itertools


def random_note(rng):
    numbers = itertools.count()

    def sentence():
        middle = rng.choice(["uses", "needs `a.py` and", "is **never** run by", "— naïve —", "has\ttab"])
        return f"Thing w{next(numbers)}x {middle} code."

    def paragraph(indent=""):
        gaps = [" ", " ", "  ", f"\n{indent}"]
        return "".join(sentence() + rng.choice(gaps) for _ in range(rng.randint(0, 2))) + sentence()

    def items(indent="", depth=0):
        ordered, bullet, gap = rng.random() < 0.3, rng.choice("-*+"), rng.choice(["\n", "\n", "\n\n"])
        made = []
        for number in range(1, rng.randint(2, 5)):
            marker = f"{number}. " if ordered else f"{bullet} "
            inner = indent + " " * len(marker)
            item = indent + marker + paragraph(inner)
            if depth < 2 and rng.random() < 0.3:
                item += rng.choice(["\n" + items(inner, depth + 1), f"\n\n{inner}{sentence()}"])
            made.append(item)
        return gap.join(made)

    def table():
        rows = [f"| `w{next(numbers)}x` | a cell |" for _ in range(rng.randint(1, 3))]
        return "\n".join(["| Name | Use |", "|---|---|", *rows])

    def commands():
        lines = [f"make w{next(numbers)}x" + rng.choice(["", "  # why"]) for _ in range(rng.randint(1, 3))]
        return "\n".join(["```sh", *lines, "```"])

    def branch(indent="", depth=0):
        count = rng.randint(1, 3)
        for index in range(count):
            last, folder = index == count - 1, depth < 2 and rng.random() < 0.4
            yield f"{indent}{'└' if last else '├'}── w{next(numbers)}x{'/' if folder else '.py'}"
            if folder:
                yield from branch(indent + ("    " if last else "│   "), depth + 1)

    makers = [
        paragraph,
        items,
        items,
        table,
        commands,
        lambda: "\n".join(["```", f"w{next(numbers)}x/", *branch(), "```"]),
        lambda: "> " + paragraph("> "),
        lambda: f"## Part w{next(numbers)}x",
        lambda: f"Steps w{next(numbers)}x:\n{items()}",
        lambda: "<!-- a remark -->",
    ]
    blocks = [rng.choice(makers)() for _ in range(rng.randint(1, 6))]
    text = (
        rng.choice(["", "", "---\nname: x\n---\n\n"])
        + "\n\n".join(blocks)
        + rng.choice(["\n", "\n", "", "\n\n"])
    )
    return text.replace("\n", rng.choice(["\n", "\n", "\r\n"]))
