"""Study files on disk: the user's, the shipped ones, and those that commands write."""

import io
import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.reader import ReaderError

from recovery.errors import InputError, unknown

_PACKAGE = Path(__file__).parents[1]
# A wheel carries these folders inside the package; a checkout has them at its root.
_ROOT = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1]
CONF = _ROOT / "conf"
SWEEPS = _ROOT / "sweeps"
_LARGEST_FILE = 20 * 2**20
_TEXT_KEYS = ("name", "output", "truth")
# Text pasted from a web page has no-break spaces, which YAML takes for letters.
_PASTED_SPACES = re.compile(rb"(?:^|(?<=[:, -]))(?:\xc2\xa0)+", re.MULTILINE)
_COMMA_NUMBER = re.compile(r"(\d+,\d+|\d{1,3}(?:,\d{3})+)[a-z]*,?")
_CURES = {
    "character '\\t'": "indent with spaces, not tabs",
    "character '`'": "remove the lines with ``` around the study",
}
NUMBER_FORM = "a number takes a decimal point, and no thousands separator"


def doubtful_number(items: str) -> str | None:
    """Why the text between a list's brackets is ambiguous, as `5, 60, 1,440` is; or None."""
    words = re.split(r"(?<=,)\s+", items.strip())
    found = [m[1] for word in words if words[1:] and (m := _COMMA_NUMBER.fullmatch(word))]
    if found := found or re.findall(r"\b\d+,0\d\d\b", items):
        return f"is {found[0]} one number or more? {NUMBER_FORM.capitalize()}; or add a space"
    return None


class _AsTyped(SafeConstructor):
    """Keeps labels such as `1.10`, `007` or `true` as they were typed, and numbers whole."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        for key, value in node.value:
            for text in (key, value) if key.value in _TEXT_KEYS else (key,):
                if isinstance(text, ScalarNode) and not str(text.tag).endswith((":merge", ":null")):
                    text.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)

    def construct_sequence(self, node: Any, deep: bool = False) -> Any:
        if node.flow_style and all(isinstance(item, ScalarNode) for item in node.value):
            items = "".join(
                first.value + ("," if first.end_mark.index + 1 == then.start_mark.index else ", ")
                for first, then in itertools.pairwise(node.value)
            )
            if items and (doubt := doubtful_number(items + node.value[-1].value)):
                raise ConstructorError(problem=doubt, problem_mark=node.start_mark)
        return super().construct_sequence(node, deep)


def shipped_studies() -> list[str]:
    return sorted(path.stem for path in SWEEPS.glob("*.yaml"))


def find_study(name: str | Path) -> Path:
    """A file on disk, or else the shipped study of that name."""
    path = Path(name).expanduser()
    shipped = path.name.removesuffix(".yaml")
    if path.is_file():
        return path
    if str(path.parent) in (".", "sweeps") and shipped in shipped_studies():
        return SWEEPS / f"{shipped}.yaml"
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a study file, such as {path / 'study.yaml'}")
    if path.suffix or path.parent != Path():
        raise InputError(f"the study file {path} does not exist")
    raise InputError(f"no such file, and {unknown('shipped study', name, shipped_studies())}")


def read_yaml(path: Path) -> dict[str, Any]:
    """A file's keys, with the paths of user curves made absolute."""
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _AsTyped
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is over {_LARGEST_FILE >> 20} MB, too large for a study file")
        content = reader.load(
            _PASTED_SPACES.sub(lambda m: b" " * (len(m[0]) // 2), path.read_bytes())
        )
    except ReaderError:
        raise InputError(f"{path}: not plain UTF-8 text; save it so in a text editor") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}, column {mark.column + 1}" if mark else path
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        opened = getattr(error, "context_mark", None)
        context = f" ({error.context} from line {opened.line + 1})" if opened else ""  # type: ignore[union-attr]
        cure = "".join(f"; {cure}" for sign, cure in _CURES.items() if sign in problem)
        raise InputError(
            f"{place}: broken YAML: {problem.partition(' with value')[0]}{context}{cure}"
        ) from None
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no study: it should have keys such as lag_unit: minutes")
    return anchored(content, path.resolve().parent)


def anchored(content: Any, folder: Path, key: str = "", depth: int = 0) -> Any:
    """`content` with the paths of user curves taken from `folder`."""
    if depth > 8:
        raise InputError(f"{key}: nested deeper than any study file")
    if isinstance(content, dict):
        return {name: anchored(value, folder, name, depth + 1) for name, value in content.items()}
    if isinstance(content, list):
        return [anchored(value, folder, key, depth + 1) for value in content]
    if key in ("curve", "candidates") and isinstance(content, str) and ":" in content:
        return str(folder / Path(content).expanduser())
    return content


def read_settings(source: str | Path | Mapping[str, Any] | None) -> dict[str, Any]:
    """The defaults, with each key that `source` gives replaced whole."""
    defaults = read_yaml(CONF / "config.yaml")
    if source is None:
        return defaults
    # A wrong unit gives wrong answers without any sign, so a study must state its own.
    del defaults["lag_unit"]
    if isinstance(source, Mapping):
        return defaults | {"name": "study", **source}
    path = find_study(source)
    return defaults | {"name": path.stem[:80]} | read_yaml(path)


def to_yaml(content: Mapping[str, Any]) -> str:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style, writer.width = None, 100
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(dict(content), text)
    return text.getvalue()
