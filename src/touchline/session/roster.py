"""Who wore each unit."""

from collections.abc import Sequence

from touchline.core.findings import Finding
from touchline.core.names import name_key
from touchline.core.recording import Origin
from touchline.core.settings import Settings


def identify(origins: Sequence[Origin], settings: Settings) -> list[str]:
    """Each unit's player: by the roster where it knows them, else as the first of their files spells it."""
    roster = {name_key(name): name for name in settings.players}
    roster |= {name_key(alias): name for name, player in settings.players.items() for alias in player.aliases}
    spellings: dict[str, str] = {}
    names = []
    for origin in origins:
        known = (roster.get(name_key(name)) for name in (origin.player, *origin.other_names))
        names.append(
            next(filter(None, known), None) or spellings.setdefault(name_key(origin.player), origin.player)
        )
    return names


def absentees(names: Sequence[str], settings: Settings) -> list[Finding]:
    """A substitute's times that match no recording are a slip of the pen, and leave the bench counted."""
    detail = "Has on or off times in the settings, but no recording goes by this name or its aliases."
    return [
        Finding("no_recording", detail, player=name)
        for name, player in settings.players.items()
        if name not in names and player.has_times
    ]
