"""Post reports one at a time, and see whether the posts get slower or the store bloats.

python benchmarks/posts.py REPORTS.jsonl --before 4000
"""

import argparse
import json
import statistics
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

from running import address, pathkg, post, texts

from kg import Workspace


def on_disk(folder: Path) -> str:
    sizes = {}
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):
            sizes[file.stat().st_ino] = file.stat().st_blocks * 512
    return f"{sum(sizes.values()) / 1e6:.0f} MB in {len(sizes)} files"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", type=Path, nargs="?", help="JSON Lines; default: the example reports")
    parser.add_argument("--before", type=int, default=0, help="reports that the workspace has at the start")
    parser.add_argument("--posts", type=int, default=1000)
    options = parser.parse_args()
    records = ({"id": str(number), "text": text} for number, text in enumerate(cycle(texts(options.reports))))
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch, "workspace")) as workspace:
        if options.before:
            first = Path(scratch, "first.jsonl")
            first.write_text("".join(json.dumps(record) + "\n" for record in islice(records, options.before)))
            workspace.ingest(first)
        token, graph, times = workspace.tokens.add("posts", "admin"), workspace.path / "graph", []
        with pathkg(workspace.path, "serve", "--port", 0) as server:
            host = address(server)
            for number, record in enumerate(islice(records, options.posts), 1):
                start = time.perf_counter()
                status, answer = post(host, token, record)
                times.append(1000 * (time.perf_counter() - start))
                assert status == 201, answer
                if number % 100 == 0:
                    median, longest = statistics.median(times[-100:]), max(times[-100:])
                    print(f"{number:5}: median {median:.0f} ms, longest {longest:.0f} ms; {on_disk(graph)}", flush=True)
            server.terminate()
            server.wait()
        print(f"after the posts: {on_disk(graph)}")
        assert not (faults := workspace.check()), faults
        workspace.rebuild()
        print(f"made afresh: {on_disk(graph)}")


if __name__ == "__main__":
    main()
