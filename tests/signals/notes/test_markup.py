import pytest

from signals.notes.markup import prose_only


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        "```\ncode <!--\n```\nprose `code` <!-- code -->\n",
        "<!--\n```\n-->\nprose\n```\ncode\n```\n",
        "prose <!-- code\n```\n-->\n```\ncode\n```\n",
        "- ```\n  code\n  ```\n\nprose\n",
        "> ```\n> code\n\nprose\n",
        "prose\n\n    ```\n    code\n    ```\n",
        "prose\n~~~\ncode",
        "prose\n```\n  ",
    ],
)
def test_only_prose_is_left(text, newline):
    text = text.replace("\n", newline)
    left = prose_only(text)

    assert left.split() == ["prose"]
    assert len(left) == len(text)
