"""Forms with boxes to tick: only what is ticked was said."""

import re

_TICKED = r"[☒☑✓✔]|(?<!\S)(?:\[ ?[xX] ?\]|\( ?[xX] ?\)|_+[xX]_+)(?!\S)"
_UNTICKED = r"[☐□]|(?<!\S)(?:\[[ _]{0,2}\]|\( \)|___+)(?!\S)"
_BOX = re.compile(f"(?P<ticked>{_TICKED})|{_UNTICKED}")
_ANY_SIGN = re.compile(r"[☒☑✓✔☐□]|___|\[[ _xX]{0,3}\]|\([ xX]{1,3}\)|_[xX]_")  # quicker to look for
_LINE = re.compile(r"(?:[^\n\r.]++|\.(?!\s))++")  # a full stop may stand for a line break
_LONGEST_OPTION = 200
BLANK = "\x00"


def only_ticked(text: str) -> str:
    """The text with its boxes and its options that are not ticked blanked, so that every offset holds."""
    return _LINE.sub(lambda line: _of_line(line[0]), text) if _ANY_SIGN.search(text) else text


def _of_line(line: str) -> str:
    """Empty brackets in the middle of a line without a tick are only where something was taken out."""
    boxes = list(_BOX.finditer(line))
    opens = bool(boxes) and not line[: boxes[0].start()].strip()
    if not opens and not any(box["ticked"] or box[0] == "☐" for box in boxes):
        return line
    follow = not opens and not line[boxes[-1].end() :].strip()  # "Present ☐ Absent ☒"
    kept = list(line)
    for number, box in enumerate(boxes):
        start, end = box.span()
        if not box["ticked"] and follow:
            start = boxes[number - 1].end() if number else line.rfind(":", 0, start) + 1
        elif not box["ticked"]:
            end = boxes[number + 1].start() if number + 1 < len(boxes) else len(line)
        if end - start <= _LONGEST_OPTION:
            kept[start:end] = BLANK * (end - start)
    return "".join(kept)
