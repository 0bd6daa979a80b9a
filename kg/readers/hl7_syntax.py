"""HL7 v2 files as messages, and messages as segments with their escapes undone."""

import re
from collections.abc import Iterator
from typing import Any

import hl7

from kg.readers.files import Source, decoded
from kg.readers.limits import MAX_DOCUMENT, MAX_VALUES, ReportError, TooLarge

_NAMES = (
    "MSH|FHS|BHS|BTS|FTS|SFT|UAC|MSA|ERR|EVN|PID|PD1|PRT|ARV|NK1|PV1|PV2|AL1|DG1|GT1|IN[123]|ORC|OBR|TQ[12]|CTD|OBX|NTE"
    "|SPM|SAC|FT1|CTI|DSC|ADD|TXA|ROL|Z[A-Z0-9]{2}"
)
_HEADER = re.compile(r"(?:MSH|FHS|BHS)([^\w\s])[^\w\s]{4,5}(?:\1|$)")
_USED = ("MSH", "PID", "ORC", "OBR", "OBX", "NTE", "SPM")
_FRAME = "\x0b\x1c\x1a\ufeff\r\n"  # MLLP's marks, DOS's end of file, and a byte order mark where files were joined
_FORMATTING = {".br": "\n", ".sp": "\n", ".ce": "\n", ".sk": " ", ".in": "", ".ti": "", ".fi": "", ".nf": ""}


def messages(source: Source) -> Iterator[list[str] | ReportError]:
    """The lines of each message. Batch headers are dropped, and a trailer's count is checked."""
    lines: list[str] = []
    size = count = 0
    open_batch = False
    with source.text() as file:
        while line := file.readline(MAX_DOCUMENT + 1):
            line = line.strip(_FRAME)
            if _HEADER.match(line.lstrip()) or re.match(r"[BF]TS(?:[^\w\s]|$)", line):
                if lines:
                    yield lines
                line = line.lstrip()
                lines, size = [line] if line.startswith("MSH") else [], 0
                count = 0 if line.startswith("BHS") else count + line.startswith("MSH")
                open_batch = line.startswith("BHS") or (open_batch and not line.startswith(("BTS", "FTS")))
                if (stated := re.match(r"BTS.(\d{1,9})\b", line)) and int(stated[1]) != count:
                    yield ReportError(f"the batch's trailer counts {stated[1]} messages, but it holds {count}")
            elif lines and line:
                lines.append(line)
            elif re.match(r"(?:PID|OBR|OBX)\|", line):
                raise ReportError("not HL7 v2: a segment stands before any MSH segment")
            if (size := size + len(line) + 100) > MAX_DOCUMENT:
                raise TooLarge(f"a message is larger than {MAX_DOCUMENT // 10**6} MB, so the rest was not read")
    if lines:
        yield lines
    elif not count:
        raise ReportError("not HL7 v2: it has no MSH segment")
    if open_batch:
        yield ReportError("the batch has no trailer (BTS), so the file may be cut off")


class Segment:
    def __init__(self, fields: Any, marks: str) -> None:
        self._fields = fields
        self._marks = marks  # field, component, repetition, escape, subcomponent
        self.name = str(fields[0])

    def __len__(self) -> int:
        return len(self._fields) - 1

    def get(self, field: int, component: int = 1, subcomponent: int = 1, repetition: int = 1) -> str:
        found = self._fields[field] if field <= len(self) else ""
        for position in (repetition, component, subcomponent):
            parts = [found] if isinstance(found, str) else found
            found = parts[position - 1] if position <= len(parts) else ""
        return "" if found == '""' else self._unescaped(found).strip()

    def repetitions(self, field: int) -> range:
        return range(1, len(self._fields[field]) + 1 if field <= len(self) else 1)

    def text(self, field: int) -> str:
        """A repetition is a line. Senders seldom escape ^ and & in prose, so those stay."""
        whole = str(self._fields[field]) if field <= len(self) else ""
        return "" if whole == '""' else self._unescaped(whole.replace(self._marks[2], "\n"))

    def _unescaped(self, text: str) -> str:
        """The library's own method logs the text, garbles UTF-8, and drops all after a stray backslash."""
        if (escape := self._marks[3]) not in text:
            return text
        signs = dict(zip("FSRET", self._marks, strict=True))

        def undo(found: re.Match[str]) -> str:
            if found[1].startswith("X"):
                return decoded(bytes.fromhex(re.sub("[^0-9A-Fa-f]", "", found[1])).replace(b"\0", b""))
            return signs.get(found[1]) or _FORMATTING.get(found[1][:3].lower(), "")

        mark = re.escape(escape)
        hexadecimal = "X(?:[0-9A-Fa-f]{2})+"  # a run of them is decoded as one, for a character of several bytes
        known = rf"[FSRETHN]|\.[a-zA-Z]{{2}} ?[+-]?\d*|{hexadecimal}(?:{mark}{mark}{hexadecimal})*"
        return re.sub("\r\n?", "\n", re.sub(f"{mark}({known}){mark}", undo, text))


def segments(lines: list[str]) -> list[Segment]:
    """Mends what mail and printing do to a message: a wrapped segment, and segments that run together."""
    marks = lines[0][3:8]
    if len(set(marks)) < 5:
        raise ReportError("the separators in MSH-1 and MSH-2 are not all different")
    bar, escape = re.escape(marks[0]), marks[3]
    opening = re.compile(f" *(?:{_NAMES})(?:{bar}|$)")
    inner = re.compile(rf" +(?=(?:PID|OBR|OBX|SPM|NTE){bar}\d+{bar})")
    joined: list[list[str]] = []
    for line in lines:
        if line.startswith(f"ADD{marks[0]}"):
            joined[-1].append(line[4:])
        elif opening.match(line) or not joined:
            joined.append([line.lstrip()])
        else:
            joined[-1] += (f"{escape}.br{escape}", line)
    whole = (each for parts in joined for each in inner.split("".join(parts)))
    message = "\r".join(each for each in whole if each.startswith(_USED))
    if sum(map(message.count, marks + "\r")) > MAX_VALUES:
        raise TooLarge(f"the message has more than {MAX_VALUES:,} values")
    return [Segment(each, marks) for each in hl7.parse(message)]
