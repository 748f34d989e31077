"""Keywords as the words of a command line, so that gm itself checks them and no option can be missing here."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ._native import Error

Path: TypeAlias = str | os.PathLike[str]

# These name files of text. A string with a line break is the text itself.
_TEXT_FILES = ("pattern", "supported")
# In these, a comma or an equals sign needs no escape.
_VERBATIM = (*_TEXT_FILES, "plugin", "expect")


def is_text(source: object) -> bool:
    return isinstance(source, str) and "\n" in source


def as_list(setting: Any) -> list[Any]:
    if setting is None:
        return []
    return list(setting) if isinstance(setting, (list, tuple)) else [setting]


def _word(keyword: str, item: Any) -> str:
    if isinstance(item, (bytes, os.PathLike)):
        item = os.fsdecode(item)
    word = f"[{', '.join(map(str, item))}]" if isinstance(item, (list, tuple)) else str(item)
    if not word or "\0" in word:
        raise Error(f"{keyword} cannot be {word!r}")
    return word


def _name(keyword: str, item: Any) -> str:
    word = _word(keyword, item)
    return word if keyword in _VERBATIM else word.replace(",", "\\,").replace("=", "\\=")


def _flags(keyword: str, setting: Any) -> list[str]:
    flag = "--" + keyword.replace("_", "-")
    if setting is None or setting is False:
        return []
    if setting is True:
        return [flag]
    if isinstance(setting, Mapping):
        return [
            f"{flag}={_name(keyword, name)}" + ("" if item is None else f"={_word(keyword, item)}")
            for name, item in setting.items()
        ]
    if isinstance(setting, (list, tuple)):
        return [f"{flag}={_name(keyword, item)}" for item in setting]
    return [f"{flag}={_word(keyword, setting)}"]


def command_line(command: str, options: Mapping[str, Any]) -> list[str]:
    return [command, *(flag for keyword, setting in options.items() for flag in _flags(keyword, setting))]


@contextlib.contextmanager
def texts_in_files(options: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Gives `options` with a temporary file in place of each text, and the prefix of the paths of those."""
    changed = dict(options)
    keywords = [keyword for keyword in _TEXT_FILES if any(map(is_text, as_list(options.get(keyword))))]
    if not keywords:
        yield changed, ""
        return
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for keyword in keywords:
            sources = changed[keyword] = as_list(options[keyword])
            for index, source in enumerate(sources):
                if is_text(source):
                    sources[index] = os.path.join(folder, f"{keyword}{index or ''}.txt")
                    with open(sources[index], "w", encoding="utf-8", errors="surrogateescape") as file:
                        file.write(source)
        yield changed, os.path.join(folder, "")
