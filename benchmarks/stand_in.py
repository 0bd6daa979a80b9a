"""Train a tagger and a parser with Stanza's own trainers, as a stand-in where its published packages can't be had.

    python benchmarks/stand_in.py TRAIN.conllu DEV.conllu FOLDER [--steps N] [--width N]

FOLDER gets the layout of Stanza's downloads, with the one package `stand-in`. It has no word vectors and no lemmatizer.
"""

import argparse
import hashlib
import json
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGE = "stand-in"
_TRAINERS = {"pos": "stanza.models.tagger", "depparse": "stanza.models.parser"}
_SMALL = {  # so that a few minutes on one core will do
    "pos": "--batch_size=40 --num_layers=1 --lr=0.006 --composite_deep_biaff_hidden_dim=16",
    "depparse": "--batch_size=600 --num_layers=2 --lr=0.003 --no_char --no_checkpoint",
}


def train(processor: str, treebank: Path, dev: Path, folder: Path, steps: int, width: int, *more: str) -> None:
    """Trains `pos` or `depparse`. `more` are further options of Stanza's trainers."""
    with TemporaryDirectory() as scratch:
        options = {
            "train_file": _without_lemmas(treebank, Path(scratch, "train.conllu")),
            "eval_file": _without_lemmas(dev, Path(scratch, "dev.conllu")),
            "save_dir": folder / "en" / processor, "save_name": f"{PACKAGE}.pt", "lang": "en", "shorthand": "en_ewt",
            "hidden_dim": width, "char_hidden_dim": width // 2, "deep_biaff_hidden_dim": width // 2,
            "char_emb_dim": 32, "transformed_dim": width // 2, "word_cutoff": 2, "dropout": 0.33, "word_dropout": 0.2,
            "optim": "adam", "beta2": 0.95, "max_steps": steps, "eval_interval": min(steps, 150),
        }  # fmt: skip
        flags = ["--no_pretrain", "--no_second_optim", *_SMALL[processor].split()]
        import_module(_TRAINERS[processor]).main([*(f"--{k}={v}" for k, v in options.items()), *flags, *more])


def write_index(folder: Path) -> None:
    sums = {kind: hashlib.md5((folder / "en" / kind / f"{PACKAGE}.pt").read_bytes()).hexdigest() for kind in _TRAINERS}
    models = {kind: {PACKAGE: {"md5": sums.get(kind)}} for kind in ("tokenize", *_TRAINERS)}
    package = dict.fromkeys(models, PACKAGE) | {"lemma": "identity"}
    (folder / "resources.json").write_text(json.dumps({"en": models | {"packages": {PACKAGE: package}}}))


def _without_lemmas(source: Path, target: Path) -> Path:
    """Each word is its own lemma, as it will be when the parser is used."""
    rows = [line.split("\t") for line in source.read_text(encoding="utf-8").splitlines()]
    lines = ["\t".join([*row[:2], row[1], *row[3:]] if row[0].isdigit() else row) + "\n" for row in rows]
    target.write_text("".join(lines), encoding="utf-8")
    return target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("treebank", "dev", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--width", type=int, default=96, help="of the hidden layers")
    args = parser.parse_args()
    for processor in _TRAINERS:
        train(processor, args.treebank, args.dev, args.folder, args.steps, args.width)
    write_index(args.folder)


if __name__ == "__main__":
    main()
