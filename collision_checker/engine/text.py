"""Users' text, made safe to show."""


def plain(value: object) -> str:
    """Spell out the characters that a terminal would act on and a font cannot draw."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(value))
