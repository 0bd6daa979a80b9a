"""Stanza's tagger and parser: where their files are, fetching them, and running them on words that we have cut."""

import json
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from shlex import join
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from kg.errors import EngineError
from kg.triples.checkpoints import make_loadable

_PROCESSORS = ("pos", "lemma", "depparse")
_BATCH = 3000  # words, which bounds the memory


class Tagging(NamedTuple):
    upos: str
    xpos: str
    feats: str | None = None


class Word(NamedTuple):
    form: str
    known: tuple[Tagging, ...] = ()  # what it can be; the first replaces any other part of speech of the tagger's


class Arc(NamedTuple):
    """A word's place in a parse, in the terms of Universal Dependencies."""

    head: int  # counted from 1; 0 for the root
    role: str
    upos: str


class StanzaModel:
    """One English package in a folder that is laid out as Stanza's downloads are. It is loaded on first use."""

    def __init__(self, folder: Path, package: str) -> None:
        self.folder, self.package = folder, package
        self._running = threading.Lock()

    def identity(self) -> str:
        """Changes with the models, and is known without loading them."""
        return json.dumps([self.package, *self._files().values()])

    def check(self) -> None:
        if "_pipeline" in vars(self):
            return
        _require_extra()
        files = self._files()
        if not files or not all(file.is_file() for file in files):
            raise EngineError(f"{self.folder} lacks Stanza's package {self.package}; run: {self._command()}")

    def download(self, starting: Callable[[], None] = lambda: None) -> None:
        """The only use of the network. Files that are there and whole are kept."""
        _require_extra()
        starting()
        from stanza.resources import common

        try:
            with common.logging_level_context(None, verbose=False):
                common.download_resources_json(str(self.folder))
                if wanted := {file.parent.name: file.stem for file in self._files() if file.parent.name in _PROCESSORS}:
                    common.download("en", str(self.folder), None, wanted, download_json=False)
        except Exception as error:  # of requests, the hub's client or Stanza's own checks
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            advice = "Without a network, download it on another machine and copy the folder"
            raise EngineError(f"Stanza's package {self.package} can't be downloaded ({cause}). {advice}") from error
        if not self._files():
            raise EngineError(f"Stanza has no English package {self.package} with a parser; try mimic, craft or genia")

    @property
    def device(self) -> str:
        return str(self._pipeline.device)

    def parse(self, sentences: Sequence[Sequence[Word]]) -> list[list[Arc]]:
        """All at once: Stanza sorts them by length, and runs them in batches."""
        if not sentences:
            return []
        with self._running:
            document = self._pipeline([[word.form for word in words] for words in sentences], "tokenize,pos")
            for words, sentence in zip(sentences, document.sentences, strict=True):
                for word, tagged in zip(words, sentence.words, strict=True):
                    if word.known and all(tagged.upos != each.upos for each in word.known):
                        tagged.upos, tagged.xpos, tagged.feats = word.known[0]
            parsed = self._pipeline(document, "lemma,depparse")
        return [[Arc(word.head, word.deprel, word.upos) for word in sentence.words] for sentence in parsed.sentences]

    @cached_property
    def _pipeline(self) -> Any:
        self.check()
        try:
            import stanza

            with TemporaryDirectory() as scratch:
                for file in self._files():
                    make_loadable(file, scratch / file.relative_to(self.folder))
                # Without `use_gpu` or `device`, Stanza takes a GPU where there is one.
                return stanza.Pipeline(
                    "en", scratch, self.package, ",".join(("tokenize", *_PROCESSORS)),
                    resources_filepath=str(self.folder / "resources.json"), download_method=None, verbose=False,
                    tokenize_pretokenized=True, pos_batch_maximum_tokens=_BATCH, depparse_batch_size=_BATCH,
                )  # fmt: skip
        except Exception as error:  # a damaged file fails in many ways
            what = f"Stanza's package {self.package} in {self.folder} can't be loaded ({type(error).__name__})"
            raise EngineError(f"{what}; run: {self._command()}") from error

    def _files(self) -> dict[Path, str | None]:
        """The package's files with their checksums, as Stanza's index lists them; none if it doesn't."""
        try:
            index = json.loads((self.folder / "resources.json").read_bytes())["en"]
            models = [(kind, index["packages"][self.package][kind]) for kind in _PROCESSORS]
            models = [(kind, name) for kind, name in models if name != "identity"]
            needs = [need for kind, name in models for need in index[kind][name].get("dependencies", ())]
            models += [(need["model"], need["package"]) for need in needs]
            return {self.folder / "en" / kind / f"{name}.pt": index[kind][name].get("md5") for kind, name in models}
        except FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError:
            return {}

    def _command(self) -> str:
        return join(["pathkg", "models", "download", "--package", self.package, "--models", str(self.folder)])


def _require_extra() -> None:
    if not find_spec("stanza"):
        raise EngineError("the stanza engine is not installed; run: pip install 'pathkg[stanza]'")
