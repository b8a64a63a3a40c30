"""Downloading files from a Hugging Face hub, with progress in bytes and errors that say what to do."""

import errno
import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import HfApi, constants, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

from agent.environment import environment
from agent.errors import AgentError, HubUnreachable, Phrase
from agent.models.progress import OnProgress, Progress
from agent.models.proxies import proxy_for

LISTING_TIMEOUT_S = 30
PUBLIC_HUB = "https://huggingface.co"


def download(
    name: str, choose: Callable[[list[str]], list[str]], folder: Path, on_progress: OnProgress
) -> list[str]:
    """Download the files that `choose` picks from the model's listing into `folder`, and return their names.

    Files that an earlier attempt completed are kept. The caller must be the folder's only writer.
    """
    endpoint = (environment().hf_endpoint or PUBLIC_HUB).rstrip("/")
    if not endpoint.lower().startswith(("http://", "https://")):
        raise AgentError("HF_ENDPOINT must be an address that starts with http:// or https://.")
    for leftover in folder.rglob("*.incomplete"):
        leftover.unlink()
    with _explained(name, endpoint):
        _use_own_transport()
        if endpoint != PUBLIC_HUB or proxy_for(endpoint):
            constants.HF_HUB_DISABLE_XET = True  # Xet has servers and an HTTP client of its own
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


def is_as_published(folder: Path, file: str) -> bool:
    """Whether a file has the SHA-256 that the hub's client noted beside it. Only large files have one."""
    note = folder / ".cache" / "huggingface" / "download" / f"{file}.metadata"
    published = note.is_file() and re.search(rb"\b[0-9a-f]{64}\b", note.read_bytes())
    with (folder / file).open("rb") as stream:
        return not published or hashlib.file_digest(stream, "sha256").hexdigest() == published[0].decode()


@cache
def _use_own_transport() -> None:
    """Only once, because it closes the client that another download may be using."""
    huggingface_hub.set_client_factory(
        lambda: httpx2.Client(transport=_Transport(), follow_redirects=True, timeout=None)
    )


class _Transport(httpx2.BaseTransport):
    """Chooses the proxy for each request, since a hub redirects large files to other hosts."""

    def __init__(self) -> None:
        self._through = cache(lambda proxy: httpx2.HTTPTransport(proxy=proxy.url if proxy else None))

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        if huggingface_hub.is_offline_mode():
            raise errors.OfflineModeIsEnabled("HF_HUB_OFFLINE is set.")
        return self._through(proxy_for(request.url)).handle_request(request)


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
        raise AgentError(
            "%(name)s is gated: accept its terms at %(endpoint)s and set HF_TOKEN.",
            name=name,
            endpoint=endpoint,
        ) from error
    except Exception as error:  # the client's errors have no common base
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            raise
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
        if status in (401, 403, 404):
            raise AgentError(
                "%(endpoint)s has no model %(name)s for you (%(status)s), and there is no such folder: "
                "check the name, or set HF_TOKEN if the model is private.",
                endpoint=endpoint,
                name=name,
                status=status,
            ) from error
        if isinstance(error, httpx2.TransportError) and (proxy := proxy_for(error.request.url)):
            raise HubUnreachable(
                Phrase(
                    "Could not download %(name)s from %(endpoint)s through the proxy at %(proxy)s. "
                    "Check that proxy and %(variable)s, or add the server to NO_PROXY.",
                    name=name,
                    endpoint=endpoint,
                    proxy=proxy.host,
                    variable=proxy.variable,
                )
            ) from error
        raise HubUnreachable(
            Phrase(
                "Could not download %(name)s from %(endpoint)s (%(cause)s): "
                "check the connection and start again, set HF_ENDPOINT to a mirror, or give the model as a "
                "folder.",
                name=name,
                endpoint=endpoint,
                cause=status or type(error).__name__,
            )
        ) from error
