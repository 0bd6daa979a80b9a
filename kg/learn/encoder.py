"""A transformer encoder as a classifier of reports. It needs the extra `transformers`.

A long report is read in overlapping windows, and each answer takes its highest score among them.
"""

import json
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import Any, Self

import numpy as np
import safetensors.torch
import tokenizers
import torch
import transformers
from huggingface_hub import constants as hub

from kg.archive.labels import LabelError
from kg.learn.linear import Floats, softmax

_WINDOW, _OVERLAP, _MOST_WINDOWS = 256, 32, 16  # tokens, tokens, and windows of one report
_BATCH = 8  # reports, or for masked-language training windows
_MASKED, _RATE = 0.15, 5e-5
_DAY = 86_400  # seconds

transformers.logging.set_verbosity_error()  # it would list the weights of the head that we are about to train
transformers.logging.disable_progress_bar()


class Encoder:
    def __init__(self, model: Any, tokenizer: Any, slope: float = 1.0, shift: Sequence[float] = (0.0,)) -> None:
        self._model, self._tokenizer = model, tokenizer
        self.slope, self.shift = slope, list(shift)

    @classmethod
    def pretrained(
        cls, source: str, answers: int, archive: Sequence[str], steps: int, progress: Callable[[], None]
    ) -> Self:
        """From the hub or a folder, after `steps` of masked-language training on the archive's texts."""
        torch.manual_seed(0)
        words = _load(transformers.AutoTokenizer, source)
        model = _load(transformers.AutoModelForSequenceClassification, source, num_labels=answers)
        tokenizer = tokenizers.Tokenizer.from_str(words.backend_tokenizer.to_str())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        encoder = cls(model, tokenizer)
        if steps:
            masked = _load(transformers.AutoModelForMaskedLM, source)
            collator = transformers.DataCollatorForLanguageModeling(words, mlm_probability=_MASKED)
            _optimize(masked, encoder._masked_losses(masked, collator, archive, steps), steps, progress)
            model.base_model.load_state_dict(masked.base_model.state_dict(), strict=False)
        return encoder

    def fit(self, texts: Sequence[str], truth: Sequence[int], epochs: int, progress: Callable[[], None]) -> None:
        counts = np.bincount(truth, minlength=self._model.config.num_labels).clip(1)
        weights = torch.tensor((counts.mean() / counts) ** 0.5, dtype=torch.float32)
        order, dice = list(zip(map(self._windows, texts), truth, strict=True)), random.Random(0)

        def losses(batch: Sequence[tuple[list[list[int]], int]]) -> Iterator[Any]:
            for part in _parts(batch, lambda each: len(each[0])):
                scores = self._scores([windows for windows, _ in part])
                wanted = torch.tensor([answer for _, answer in part])
                yield torch.nn.functional.cross_entropy(scores, wanted, weights, reduction="sum") / _BATCH

        batches = [
            part for _ in range(epochs) for part in batched(dice.sample(order, len(order)), _BATCH, strict=False)
        ]
        _optimize(self._model, map(losses, batches), len(batches), progress)

    def scores(self, texts: Sequence[str], progress: Callable[[], None] = lambda: None) -> Floats:
        self._model.eval()
        found = np.zeros((len(texts), self._model.config.num_labels))
        by_length = sorted(range(len(texts)), key=lambda at: len(texts[at]))  # so that little is padding
        with torch.inference_mode():
            for part in _parts(((at, self._windows(texts[at])) for at in by_length), lambda each: len(each[1])):
                found[[at for at, _ in part]] = self._scores([windows for _, windows in part]).numpy()
                for _ in part:
                    progress()
        return found

    def probabilities(self, texts: Sequence[str], progress: Callable[[], None] = lambda: None) -> Floats:
        return softmax(self.slope * self.scores(texts, progress) + self.shift)

    def files(self) -> dict[str, bytes]:
        """JSON and safetensors, neither of which can hold code."""
        return {
            "config.json": self._model.config.to_json_string(use_diff=False).encode(),
            "tokenizer.json": self._tokenizer.to_str().encode(),
            "calibration.json": json.dumps({"slope": self.slope, "shift": self.shift}).encode(),
            "model.safetensors": safetensors.torch.save({k: v.clone() for k, v in self._model.state_dict().items()}),
        }

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        config = transformers.AutoConfig.for_model(**json.loads(files["config.json"]))
        model = transformers.AutoModelForSequenceClassification.from_config(config, trust_remote_code=False)
        model.load_state_dict(safetensors.torch.load(files["model.safetensors"]))
        tokenizer = tokenizers.Tokenizer.from_str(files["tokenizer.json"].decode())
        return cls(model, tokenizer, **json.loads(files["calibration.json"]))

    def _windows(self, text: str) -> list[list[int]]:
        encoded = self._tokenizer.encode(text[: 20 * _WINDOW * _MOST_WINDOWS], add_special_tokens=False)
        encoded.truncate(_WINDOW - 2, _OVERLAP)
        whole = self._tokenizer.post_process(encoded)
        return [each.ids for each in (whole, *whole.overflowing)][:_MOST_WINDOWS]

    def _scores(self, reports: Sequence[list[list[int]]]) -> Any:
        windows = [torch.tensor(window) for report in reports for window in report]
        ids = torch.nn.utils.rnn.pad_sequence(windows, batch_first=True, padding_value=-1)
        filled = ids.masked_fill(ids < 0, self._model.config.pad_token_id or 0)
        logits = self._model(input_ids=filled, attention_mask=(ids >= 0).long()).logits
        return torch.stack([own.amax(dim=0) for own in logits.split([len(report) for report in reports])])

    def _masked_losses(self, model: Any, collator: Any, texts: Sequence[str], steps: int) -> Iterator[list[Any]]:
        dice = random.Random(0)
        for _ in range(steps):
            batch = collator(
                [{"input_ids": dice.choice(self._windows(text))} for text in dice.choices(texts, k=_BATCH)]
            )
            yield [model(**batch).loss] if (batch["labels"] >= 0).any() else []


def steps_of(reports: int, epochs: int) -> int:
    return epochs * -(-reports // _BATCH)


def _load(kind: Any, source: str, **settings: Any) -> Any:
    hub.HF_HUB_ETAG_TIMEOUT = min(hub.HF_HUB_ETAG_TIMEOUT, _DAY)  # one that is meant as "never" overflows in its client
    if kind is not transformers.AutoTokenizer:
        settings |= {"dtype": torch.float32, "ignore_mismatched_sizes": True}
    try:
        return kind.from_pretrained(source, trust_remote_code=False, **settings)
    except (OSError, ValueError) as error:
        cause = " ".join(str(error.__cause__ or error).split())[:300]
        raise LabelError(f"no encoder could be loaded from the model hub or a folder as {source} ({cause})") from error


def _parts[Item](items: Iterable[Item], windows: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Runs of reports with few enough windows to fit in memory together."""
    part: list[Item] = []
    for item in items:
        if sum(map(windows, part)) + windows(item) > _MOST_WINDOWS:
            yield part
            part = []
        part.append(item)
    if part:
        yield part


def _optimize(model: Any, steps: Iterator[Any], count: int, progress: Callable[[], None]) -> None:
    """Each of the `steps` gives the losses of one batch. A narrow model wants a higher rate, and so does a new head."""
    rate, body = _RATE * 768 / model.config.hidden_size, set(model.base_model.parameters())
    head = [each for each in model.parameters() if each not in body]
    groups = [{"params": list(model.base_model.parameters())}, {"params": head, "lr": 10 * rate}]
    optimizer = torch.optim.AdamW(groups, rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, count // 10, count)
    model.train()
    for losses in steps:
        for loss in losses:
            loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress()
