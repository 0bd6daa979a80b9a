"""Stanza writes its models in PyTorch's old format, which PyTorch 2.16 won't read when asked for weights only.

So each is rewritten in the current format. Nothing but tensors and plain containers is unpickled on the way.
"""

import pickle
from pathlib import Path
from types import ModuleType
from typing import Any

_PLAIN = {
    "torch._utils": {"_rebuild_tensor_v2", "_rebuild_parameter"},
    "torch": {"Size", "device"},
    "collections": {"OrderedDict", "Counter"},
    "_codecs": {"encode"},
    "__builtin__": {"set", "bytearray"},
}


class _WeightsOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in _PLAIN.get(module, ()):
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a model")
        return super().find_class(module, name)


def make_loadable(source: Path, target: Path) -> None:
    import torch

    target.parent.mkdir(parents=True, exist_ok=True)
    with source.open("rb") as file:
        if file.read(2) == b"PK":
            target.symlink_to(source.absolute())
            return
    unpickling = ModuleType("weights_only")
    vars(unpickling).update(Unpickler=_WeightsOnly, load=lambda file, **options: _WeightsOnly(file, **options).load())
    torch.save(torch.load(source, "cpu", unpickling, weights_only=False), target)
