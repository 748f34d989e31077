"""Keywords as the words of a command line, so that gm itself checks them and no option can be missing here."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ._arrays import is_array
from ._graph import Enum, Graph, Node, Value
from ._native import Error

Path: TypeAlias = str | os.PathLike[str]

# The keywords that name text files. A string with a line break is the text itself.
_TEXT_FILES = ("pattern", "supported")
# The keywords in whose items a comma or an equals sign needs no escape.
_VERBATIM = (*_TEXT_FILES, "plugin", "expect", "dim", "shape", "set", "rename", "weight", "input", "weights")
# The keywords that choose what is read. They come too late once a model is loaded.
_FOR_LOADING = ("model", "weights_file")


def is_text(source: object) -> bool:
    """Whether it is the content of a file, rather than its path."""
    return isinstance(source, str) and "\n" in source


def as_list(setting: Any) -> list[Any]:
    """A new list of the items of a setting, which may be None, one item or a collection."""
    if setting is None:
        return []
    return list(setting) if isinstance(setting, (list, tuple, set)) else [setting]


def _spelling(item: Any) -> str:
    if isinstance(item, (bytes, os.PathLike)):
        return os.fsdecode(item)
    if isinstance(item, (Enum, Node, Value)):
        return item.name
    if is_array(item):
        return _spelling(item.tolist())
    if isinstance(item, (list, tuple)):
        return f"[{', '.join(map(_spelling, item))}]"
    return "none" if item is None else str(item)


def _word(keyword: str, item: Any) -> str:
    """The spelling of `item`, if a command line can hold it."""
    word = _spelling(item)
    if not word or "\0" in word:
        raise Error(f"{keyword} cannot be {word!r}")
    return word


def _escaped_word(keyword: str, item: Any) -> str:
    """For where gm splits at commas and equals signs."""
    return _word(keyword, item).replace(",", "\\,").replace("=", "\\=")


def _pair(keyword: str, name: Any, item: Any) -> str:
    """An entry of a dict as `NAME=ITEM`. None gives the name alone, except in `set`, where it is a value."""
    key = _word(keyword, name) if keyword == "expect" else _escaped_word(keyword, name)
    if item is None and keyword != "set":
        return key
    if keyword == "set" and isinstance(item, Value):
        item = f"%{item.name}"
    return f"{key}={_word(keyword, item)}"


def _flags(keyword: str, setting: Any) -> list[str]:
    flag = "--" + keyword.replace("_", "-")
    if setting is None or setting is False:
        return []
    if setting is True:
        return [flag]
    if isinstance(setting, Mapping):
        return [f"{flag}={_pair(keyword, name, item)}" for name, item in setting.items()]
    if isinstance(setting, (list, tuple, set)):
        spell = _word if keyword in _VERBATIM else _escaped_word
        return [f"{flag}={spell(keyword, item)}" for item in setting]
    # A single string stays as it is, so that it may be a list as at a shell: "a,b".
    spell = _escaped_word if isinstance(setting, (Node, Value)) else _word
    return [f"{flag}={spell(keyword, setting)}"]


def check_options(options: Mapping[str, Any]) -> None:
    """Refuses the flags that only make sense at a shell."""
    for keyword in _FOR_LOADING:
        if keyword in options:
            raise TypeError(f"{keyword} is a keyword of load")
    if options.get("output") == "-" or (options.get("to") and not options.get("output")):
        raise TypeError("a method prints no model; pass a path as output, or call to_bytes")


def command_line(command: str, options: Mapping[str, Any]) -> list[str]:
    """The words after `gm`. An option that is None or False is left out."""
    return [command, *(flag for keyword, setting in options.items() for flag in _flags(keyword, setting))]


@contextlib.contextmanager
def texts_in_files(options: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Gives `options` with a temporary file in place of each text, and the prefix of the paths of those."""
    changed = dict(options)
    if isinstance(options.get("pattern"), Graph):
        changed["pattern"] = str(options["pattern"])
    keywords = [keyword for keyword in _TEXT_FILES if any(map(is_text, as_list(changed.get(keyword))))]
    if not keywords:
        yield changed, ""
        return
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for keyword in keywords:
            sources = as_list(changed[keyword])
            for index, source in enumerate(sources):
                if is_text(source):
                    sources[index] = os.path.join(folder, f"{keyword}{index or ''}.txt")
                    with open(sources[index], "w", encoding="utf-8", errors="surrogateescape") as file:
                        file.write(source)
            changed[keyword] = sources
        yield changed, os.path.join(folder, "")
