"""The number that a movable component has in a level file and in the plugin's events."""


def level_body_number(actor: str, component: str) -> int:
    """From 1 to 2³¹ − 1, by the objects' names. It must equal the plugin's `LevelBodyNumber`.

    The names are all that an editor and a cooked World Partition map have in common. Unreal does
    not keep their letter case, so this ignores it. The hash is FNV-1a.
    """
    number = 0x811C9DC5
    for byte in f"{actor}.{component}".encode().lower():
        number = ((number ^ byte) * 0x01000193) & 0xFFFFFFFF
    return (number & 0x7FFFFFFF) or 1
