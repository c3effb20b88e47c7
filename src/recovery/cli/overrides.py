"""`key=value` arguments, in Hydra's grammar, with text taken literally."""

import copy
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf

from recovery.errors import InputError, unknown
from recovery.filenames import safe_name
from recovery.study.files import CONF, NUMBER_FORM, doubtful_number

_MOST_STUDIES = 1000
_OVERRIDE = re.compile(r"\+{0,2}([^=/\\]+|[a-z_]+\.[^=]+)=(.*)", re.DOTALL)
_TEXT_KEY = re.compile(
    r"output|name|where|sheet|columns\.\w+|wide\.pattern|schedule|generator"
    r"|launcher\.(partition|account|setup|options\.[\w-]+)"
)
_PATH_KEY = re.compile(r"candidates|generators\..*\.curve")
# `priors: paper` is short for `priors: {base: paper}`.
_SHORT_FORMS = {"priors": "base", "launcher": "kind"}
# What Hydra would expand or cannot parse travels through its parser in percent-encoding.
_UNPARSABLE = re.compile(r"\$\{[^}]*\}|[^\x20-\x7e]|[%&#;!<>^~`\\]|(?<=[\w)] )\([^()]*\)")


@dataclass(frozen=True)
class Arguments:
    source: str | None
    """The study or data file."""
    overrides: dict[str, list[Any]]
    """Each key's values: several only in a sweep."""

    def expand(self, settings: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
        """The overridden settings for each point of the sweep, with a name for its folder."""
        # Whole blocks first, so that `launcher.time=2h launcher=slurm` keeps its time.
        keys = sorted(self.overrides, key=lambda key: key.count("."))
        for values in itertools.product(*(self.overrides[key] for key in keys)):
            content = copy.deepcopy(dict(settings))
            for key, value in zip(keys, values, strict=True):
                _set(content, key, copy.deepcopy(_preset(key, value)))
            swept = [f"{k}={v}" for k, v in zip(keys, values, strict=True) if self.overrides[k][1:]]
            yield safe_name(",".join(swept)), content


def parse_arguments(arguments: Sequence[str]) -> Arguments:
    multirun = bool({"-m", "--multirun"} & set(arguments))
    source, overrides, studies = None, {}, 1
    for argument in arguments:
        if argument in ("-m", "--multirun"):
            continue
        if argument.startswith("-"):
            raise InputError(f"unknown option {argument}; settings are written as key=value")
        is_file = source is None and len(argument) < 255 and Path(argument).is_file()
        if not is_file and (match := _OVERRIDE.fullmatch(argument)):
            key, values = match[1], _parse_value(match[1], match[2])
            if len(values) > 1 and not multirun:
                number = f"; {NUMBER_FORM}" * bool(re.fullmatch(r"\d+,\d+\w*", match[2]))
                raise InputError(
                    f"{argument} has several values: write {key}=[{match[2]}] for a list, or add "
                    f"-m to run one study for each{number}"
                )
            if not values:
                raise InputError(f"{argument} is an empty range")
            overrides[key], studies = values, studies * len(values)
        elif source is None:
            source = argument
        else:
            raise InputError(f"'{argument}' is not a key=value setting; is there a stray space?")
    if studies > _MOST_STUDIES:
        raise InputError(f"-m asks for more than the limit of {_MOST_STUDIES:,} studies")
    return Arguments(source, overrides)


def _parse_value(key: str, text: str) -> list[Any]:
    if not text:
        raise InputError(f"{key}= has no value")
    is_path = _PATH_KEY.fullmatch(key) and text.count(".py:") == 1 and text[0] not in "['\""
    if _TEXT_KEY.fullmatch(key) or (is_path and "," not in text):
        quoted = re.fullmatch(r"""(['"])((?:(?!\1).)*)\1""", text)
        return [quoted[2] if quoted else text]
    for doubt in filter(None, map(doubtful_number, re.findall(r"\[([^\[\]]*)\]", text))):
        raise InputError(f"{key}: {doubt}")
    encoded = _UNPARSABLE.sub(
        lambda match: quote(match[0], "", errors="surrogateescape").replace("~", "%7E"), text
    )
    try:
        override = OverridesParser.create().parse_override(f"key={encoded}")
        values = override.sweep_iterator() if override.is_sweep_override() else [override.value()]
        return [_decoded(value) for value in itertools.islice(values, _MOST_STUDIES + 1)]
    except (HydraException, ValueError):
        raise InputError(
            f"cannot read the value of {key}={text}; write a list as [a,b] and a mapping as "
            "{a:1,b:2}, and quote the whole setting if it has spaces"
        ) from None


def _decoded(value: Any) -> Any:
    if isinstance(value, dict):
        return {_decoded(str(key)): _decoded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    text = value.text if isinstance(value, QuotedString) else value
    return unquote(text, errors="surrogateescape") if isinstance(text, str) else text


def _preset(key: str, value: Any) -> Any:
    """The config group's entry that `value` names, if `key` is a group."""
    if not (isinstance(value, str) and key.isidentifier() and (CONF / key).is_dir()):
        return value
    names = sorted(path.stem for path in (CONF / key).glob("*.yaml"))
    if key == "launcher" and value not in names:
        # A launcher needs no preset, and the study's own checks know their names.
        return {"kind": value}
    if value not in names:
        raise InputError(f"{key}: {unknown('preset', value, names)}")
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        return OmegaConf.to_container(hydra.compose(overrides=[f"+{key}={value}"])[key])


def _set(content: Any, key: str, value: Any) -> None:
    """Set a dotted key. A label may hold dots of its own, and a number indexes a list."""
    rest = key
    while True:
        if isinstance(content, list):
            step: Any = rest.partition(".")[0]
            if not step.isdecimal() or int(step) >= len(content):
                raise InputError(f"{key}: '{step}' is no place in a list of {len(content)}, from 0")
            rest, step = rest[len(step) + 1 :], int(step)
        else:
            labels = [label for label in content if f"{rest}.".startswith(f"{label}.")]
            step = max(labels, key=len, default=rest.partition(".")[0])
            rest = rest[len(step) + 1 :]
            if rest and content.get(step) is None:
                content[step] = {}
        if not rest:
            # Choosing a launcher keeps the file's partition and account.
            merge = key == "launcher" and all(
                isinstance(x, dict) for x in (content.get(step), value)
            )
            content[step] = content[step] | value if merge else value
            return
        if step in _SHORT_FORMS and isinstance(content[step], str):
            content[step] = {_SHORT_FORMS[step]: content[step]}
        if not isinstance(content := content[step], dict | list):
            raise InputError(f"{key}: '{step}' is the single value {content}; set it as a whole")
