"""Downloading files from a Hugging Face hub, with progress in bytes and errors that say what to do."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, constants, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

from agent.errors import AgentError
from agent.models.progress import OnProgress, Progress

LISTING_TIMEOUT_S = 30


def download(
    name: str, choose: Callable[[list[str]], list[str]], folder: Path, on_progress: OnProgress
) -> list[str]:
    """Download the files that `choose` picks from the model's listing into `folder`, and return their names.

    Files that an earlier attempt completed are kept. The caller must be the folder's only writer.
    """
    endpoint = (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
    for leftover in folder.rglob("*.incomplete"):
        leftover.unlink()
    with _explained(name, endpoint):
        model = HfApi(endpoint).model_info(name, timeout=LISTING_TIMEOUT_S)
        files = choose([file.rfilename for file in model.siblings or ()])
        urls = [hf_hub_url(name, file, revision=model.sha, endpoint=endpoint) for file in files]
        sizes = [get_hf_file_metadata(url, timeout=LISTING_TIMEOUT_S).size or 0 for url in urls]

        def report(done: int) -> None:
            on_progress(Progress(name, "downloading", min(done, sum(sizes)), sum(sizes)))

        report(0)
        for index, file in enumerate(files):
            bar = _progress_bar(report, start=sum(sizes[:index]))
            hf_hub_download(
                name, file, revision=model.sha, endpoint=endpoint, local_dir=folder, tqdm_class=bar
            )
            report(sum(sizes[: index + 1]))
    return files


def _progress_bar(report: Callable[[int], None], start: int) -> Any:
    """A replacement for tqdm in the hub's client. It calls `report` instead of printing."""

    class Bar:
        def __init__(self, initial: int = 0, total: int | None = None, **display_options: object) -> None:
            self.n, self.total = initial, total

        def update(self, n: float | None = 1) -> None:
            self.n += int(n or 0)
            report(start + self.n)

        def update_transfer(self, n: float | None = 1) -> None:
            """Without this method the client counts a Xet download on a second bar too."""

        def __enter__(self) -> "Bar":
            return self

        def __exit__(self, *error: object) -> None:
            return None

        def __getattr__(self, name: str) -> Callable[..., None]:
            return lambda *args, **kwargs: None

    return Bar


@contextmanager
def _explained(name: str, endpoint: str) -> Iterator[None]:
    try:
        yield
    except AgentError:
        raise
    except errors.GatedRepoError as error:
        raise AgentError(f"{name} is gated: accept its terms at {endpoint} and set HF_TOKEN.") from error
    # Each version of the client lets a different HTTP library's errors through.
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            raise
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
        if status in (401, 403, 404):
            raise AgentError(
                f"{endpoint} has no model {name} for you ({status}), and there is no such folder: "
                "check the name, or set HF_TOKEN if the model is private."
            ) from error
        raise AgentError(
            f"Could not download {name} from {endpoint} ({status or type(error).__name__}): check the "
            "connection and start again, set HF_ENDPOINT to a mirror, or give the model as a folder."
        ) from error
