"""`recovery fit`."""

import sys
from collections.abc import Sequence

from recovery.cli.overrides import parse_arguments
from recovery.commands.fit import fit_request, folder_for, incomplete
from recovery.commands.fit_folder import check_folder
from recovery.errors import IncompleteRun, InputError
from recovery.inference.settings import read_request
from recovery.report.fit_summary import data_summary, fit_summary
from recovery.report.terminal import console


def main(arguments: Sequence[str]) -> int:
    parsed = parse_arguments(arguments)
    if parsed.source is None:
        raise InputError("name the data file to fit")
    # Every point of a sweep is checked before any is fitted.
    requests = [(point, read_request(parsed.source, keys)) for point, keys in parsed.expand({})]
    folders = [folder_for(request) / point for point, request in requests]
    for folder in folders:
        check_folder(folder)
    screen, status = console(), 0
    for (_, request), folder in zip(requests, folders, strict=True):
        for block in data_summary(request):
            screen.print(block)
        # Unlike a run, a fit does not resume.
        try:
            results = fit_request(request, folder, progress=True)
        except (KeyboardInterrupt, IncompleteRun, OSError) as error:
            stopped = isinstance(error, KeyboardInterrupt)
            cause = "Stopped" if stopped else f"incomplete: {error}"
            print(f"{cause}. This fit was not saved; any earlier one is kept.", file=sys.stderr)
            return 130 if stopped else 1
        for block in fit_summary(results):
            screen.print(block)
        screen.print(f"Results are in {folder}", soft_wrap=True)
        if failure := incomplete(results):
            print(f"incomplete: {failure}", file=sys.stderr)
            status = 1
    return status
