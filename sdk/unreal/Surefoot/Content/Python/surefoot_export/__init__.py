"""Exports what blocks pawns in the open level, as a Surefoot level. In the editor's Python console:

    import surefoot_export; surefoot_export.export_level()

`export_level` is the whole public interface.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

__all__ = ["export_level"]


def export_level(
    path: str | Path | None = None,
    *,
    characters: Iterable[object] = (),
    pawn_channel: object = None,
    grip_channel: object = None,
    load_all: bool = True,
) -> list[str]:
    """Writes the level, and beside it a report of what was skipped and why.

    Args:
        path: The file to write. The default is `Saved/Surefoot/MAP.json` in the project.
        characters: The classes that players have. A component is exported if it and the capsule of
            one of them block each other. The default is the engine's character.
        pawn_channel: The `unreal.CollisionChannel` that is the capsule's object type. The default
            is each character's own.
        grip_channel: The channel that the game traces walls and ledges on. What does not block it
            gives no hold to wall runs and the like. By default everything gives a hold.
        load_all: Whether to load every actor of a World Partition map first.

    Returns:
        The components that block pawns and are missing from the file, wholly or in part.

    Raises:
        ValueError: Nothing that could be exported blocks pawns. Only the report was written.
    """
    # Imported late, so that the rest of the package works without the editor.
    from .editor import export_open_level

    return export_open_level(path, list(characters), pawn_channel, grip_channel, load_all)
