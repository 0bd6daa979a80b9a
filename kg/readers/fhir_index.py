"""The FHIR resources that a report may refer to. Nothing is ever fetched."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from kg.readers.limits import MAX_DEPTH, MAX_INDEX, TooDeep, TooLarge

Resource = dict[str, Any]

_KEPT = {
    "Patient": ("identifier", "gender", "birthDate"),
    "Practitioner": ("identifier",),
    "PractitionerRole": ("practitioner",),
    "Binary": ("contentType", "data"),
    "DocumentReference": ("identifier", "masterIdentifier", "relatesTo"),
    "Observation": None,  # all but its narrative
}


def resources(item: object, depth: int = 0) -> Iterator[tuple[str | None, Resource]]:
    """The resources in a resource, a Bundle or an entry, each with its full URL."""
    if depth > MAX_DEPTH:
        raise TooDeep
    if isinstance(item, dict):
        url, resource = (None, item) if "resourceType" in item else (item.get("fullUrl"), item.get("resource"))
        if isinstance(resource, dict) and resource.get("resourceType") == "Bundle":
            for entry in entries if isinstance(entries := resource.get("entry"), list) else ():
                yield from resources(entry, depth + 1)
        elif isinstance(resource, dict):
            yield url if isinstance(url, str) else None, resource


class Index:
    def __init__(self) -> None:
        self._resources: dict[str, bytes] = {}  # packed, which takes a fifth of the memory
        self._size = 0

    def add(self, items: Iterable[object]) -> None:
        for url, resource in (found for item in items for found in resources(item)):
            if (kind := str(resource.get("resourceType"))) not in _KEPT:
                continue
            names = _KEPT[kind] or resource.keys() - {"text", "meta", "extension"}
            try:
                packed = orjson.dumps({name: resource.get(name) for name in ("resourceType", "id", *names)})
            except TypeError:
                raise TooDeep from None
            self._size += len(packed) + 300
            if self._size > MAX_INDEX:
                raise TooLarge(f"the resources that reports may refer to take over {MAX_INDEX // 10**6} MB; split them")
            for key in filter(None, (url, f"{kind}/{resource.get('id')}")):
                self._resources[key] = packed

    def resolve(self, reference: str | None, within: Resource) -> Resource:
        """The resource, or an empty one."""
        if not reference:
            return {}
        if reference.startswith("#"):
            return next((each for each in within.get("contained") or () if each.get("id") == reference[1:]), {})
        packed = self._resources.get(reference) or self._resources.get(relative(reference))
        return orjson.loads(packed) if packed else {}


def relative(reference: str) -> str:
    """Patient/7 for https://example.org/fhir/Patient/7/_history/2."""
    return "/".join(reference.partition("/_history/")[0].split("/")[-2:])
