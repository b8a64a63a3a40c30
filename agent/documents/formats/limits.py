"""How much one file may hold."""

from agent.errors import AgentError

LARGEST_UNPACKED_BYTES = 100_000_000
MOST_PAGES = 5000  # or slides
MOST_CHARACTERS = 6_000_000  # about 2,000 full pages
MOST_TAGS = 2_000_000  # of HTML or XML, counting end tags. A parsed tag takes far more memory than its text


def check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise AgentError("it has more than %(most)s characters. Split it.", most=f"{MOST_CHARACTERS:,}")


def check_pages(pages: int) -> None:
    if pages > MOST_PAGES:
        raise AgentError("it has more than %(most)s pages or slides. Split it.", most=f"{MOST_PAGES:,}")


def check_tags(tags: int) -> None:
    if tags > MOST_TAGS:
        raise AgentError("it has more than %(most)s tags of markup. Split it.", most=f"{MOST_TAGS:,}")
