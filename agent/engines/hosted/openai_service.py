"""An OpenAI-compatible server: keeps a connection to it open, and explains its failures."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from urllib.parse import urlsplit

import httpx2
import openai

from agent.engines.addresses import OPENAI_HOST, address_of, host_of
from agent.engines.hosted.meter import count_request
from agent.engines.hosted.stalls import Silence
from agent.environment import environment
from agent.errors import AgentError, Phrase, RateLimited
from agent.models.proxies import proxy_for

KEEP_ALIVE_S = 60
WARM_FOR_S = 20
LONGEST_RETRY_WAIT_S = 3  # for a longer wait, the user gets an error instead of silence


def service_for(kind: str) -> "Service":
    url, url_variable, key_variable = address_of(kind)
    key = environment().text(key_variable)
    return Service(url, key, environment().stall_s, url_variable=url_variable, key_variable=key_variable)


class Service:
    def __init__(self, url: str, key: str, stall_s: float, *, url_variable: str, key_variable: str) -> None:
        self.host = host_of(url, url_variable)
        self.is_openai = self.host == OPENAI_HOST
        if self.is_openai and not key:
            raise AgentError(
                "Set %(key_variable)s, or point %(url_variable)s at a server that needs no key.",
                key_variable=key_variable,
                url_variable=url_variable,
            )
        if not (key.isascii() and key.isprintable()):
            raise AgentError(
                "%(key_variable)s has a character that no key has. Copy it again.", key_variable=key_variable
            )
        self.stall_s, self.silence = stall_s, Silence()
        self._proxy = proxy_for(url)
        transport = httpx2.AsyncHTTPTransport(
            proxy=self._proxy.url if self._proxy else None,
            limits=httpx2.Limits(keepalive_expiry=KEEP_ALIVE_S),
        )
        self.client = openai.AsyncOpenAI(
            base_url=url,
            api_key=key or "none",  # the client needs one
            max_retries=0,  # the machine decides what is tried again
            http_client=openai.DefaultAsyncHttpxClient(transport=transport),
        )
        self._secrets = [secret for secret in (key, urlsplit(url).password) if secret]
        self._url_variable, self._key_variable = url_variable, key_variable
        self._warm_until = self._refusing_until = 0.0
        self._warming: asyncio.Task[None] | None = None

    def warm(self) -> None:
        """Open a connection, so that the next request needs no handshake. No user's words are sent."""
        if time.monotonic() > max(self._warm_until, self._refusing_until):
            self._warm_until = time.monotonic() + WARM_FOR_S
            self._warming = asyncio.create_task(self._list_models())

    async def _list_models(self) -> None:
        with suppress(Exception):  # the real request will meet the same fault, and report it
            await self.client.get("/models", cast_to=httpx2.Response, options={"timeout": self.stall_s})

    @asynccontextmanager
    async def request(self, model: str) -> AsyncIterator[None]:
        """Honours Retry-After, and turns whatever goes wrong into an AgentError."""
        if (wait_s := self._refusing_until - time.monotonic()) > LONGEST_RETRY_WAIT_S:
            raise self._rate_limited(wait_s, "")
        await asyncio.sleep(wait_s)
        count_request()
        try:
            yield
            self.silence.end()
        except asyncio.CancelledError:
            self._warm_until = 0  # its connection is closed with it
            raise
        except openai.RateLimitError as error:
            raise self._refusal(error) from None
        except (
            openai.OpenAIError,
            httpx2.HTTPError,
            TimeoutError,
            ValueError,
            AttributeError,
            TypeError,
        ) as error:
            raise AgentError(self._explain(error, model)) from None  # the cause may quote the key

    def _refusal(self, error: openai.RateLimitError) -> AgentError:
        detail = self._detail(error)
        if "insufficient_quota" in (error.type, error.code):  # which no wait clears
            return AgentError(
                "The account at %(host)s has no credit (429). Add some there.%(detail)s",
                host=self.host,
                detail=detail,
            )
        retry_after = error.response.headers.get("retry-after")
        wait_s = _seconds_until(retry_after or "1")
        self._refusing_until = time.monotonic() + wait_s
        if retry_after:
            return self._rate_limited(wait_s, detail)
        return RateLimited(
            Phrase("%(host)s is limiting requests (429).%(detail)s", host=self.host, detail=detail), wait_s
        )

    def _rate_limited(self, wait_s: float, detail: str) -> RateLimited:
        return RateLimited(
            Phrase(
                "%(host)s is limiting requests (429). Try again in %(seconds)s s.%(detail)s",
                host=self.host,
                seconds=math.ceil(wait_s),
                detail=detail,
            ),
            wait_s,
        )

    def _explain(self, error: Exception, model: str) -> str:
        if (proxy := self._proxy) and _may_be_the_proxy(error):
            return Phrase(
                "Could not reach %(host)s through the proxy at %(proxy)s. "
                "Check that proxy and %(variable)s, or add the server to NO_PROXY.",
                host=self.host,
                proxy=proxy.host,
                variable=proxy.variable,
            )
        match error:
            case openai.AuthenticationError():
                return Phrase(
                    "%(host)s refused the key (401). Check %(variable)s.",
                    host=self.host,
                    variable=self._key_variable,
                )
            case openai.NotFoundError():
                return Phrase(
                    "%(host)s has no model %(model)s (404). Check its name and %(variable)s.%(detail)s",
                    host=self.host,
                    model=repr(model),
                    variable=self._url_variable,
                    detail=self._detail(error),
                )
            case openai.APIStatusError(status_code=status) if status >= 500:
                return Phrase(
                    "%(host)s failed (%(status)s).%(detail)s",
                    host=self.host,
                    status=status,
                    detail=self._detail(error),
                )
            case openai.APIStatusError(status_code=status):
                return Phrase(
                    "%(host)s refused the request (%(status)s).%(detail)s",
                    host=self.host,
                    status=status,
                    detail=self._detail(error),
                )
            case TimeoutError() | openai.APITimeoutError():
                silent_s = self.silence.extend(self.stall_s)
                if proxy:
                    return Phrase(
                        "%(host)s sent nothing for %(seconds)s s through the proxy at %(proxy)s.",
                        host=self.host,
                        seconds=f"{silent_s:g}",
                        proxy=proxy.host,
                    )
                return Phrase(
                    "%(host)s sent nothing for %(seconds)s s.", host=self.host, seconds=f"{silent_s:g}"
                )
            case openai.APIConnectionError() if isinstance(error.__cause__, httpx2.ConnectError):
                return Phrase(
                    "Could not connect to %(host)s. Check the network and %(variable)s.",
                    host=self.host,
                    variable=self._url_variable,
                )
            case openai.APIConnectionError() | httpx2.HTTPError():
                return Phrase("The answer from %(host)s was cut short.", host=self.host)
            case openai.APIError():
                return Phrase(
                    "%(host)s failed in mid-reply.%(detail)s", host=self.host, detail=self._detail(error)
                )
        return Phrase(
            "%(host)s does not answer like an OpenAI-compatible server. Check %(variable)s.",
            host=self.host,
            variable=self._url_variable,
        )

    def _detail(self, error: openai.APIError) -> str:
        said = _message_in(error.body)
        for secret in self._secrets:
            said = said.replace(secret, "[key]")
        return Phrase(" It said: %(words)s", words=" ".join(said.split())[:200]) if said else ""


def _message_in(body: object) -> str:
    """Servers put it under `error`, `detail` or `message`, or under one of these inside another."""
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    if isinstance(body, list) and body:  # Gemini sends a list of one error
        body = body[0]
    while isinstance(body, dict) and (key := next(filter(body.get, ("message", "detail", "error")), None)):
        body = body[key]
    return str(body or "")


def _may_be_the_proxy(error: Exception) -> bool:
    if isinstance(error, openai.APIStatusError):
        return error.status_code == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED
    return isinstance(error.__cause__, httpx2.ConnectError | httpx2.ProxyError)


def _seconds_until(retry_after: str) -> float:
    """The header is a number of seconds or a date."""
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
        except ValueError:
            seconds = 1
    return min(seconds, 300) if seconds > 0 else 0
