"""When two spellings are one name."""

import re
import unicodedata


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, Unicode form or a number's leading zeros."""
    key = " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
    return re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", key)


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts player 2 before player 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d{1,18})", name.casefold()))]
