"""A running count on standard error."""

import sys
from collections.abc import Iterable


def show_progress(description: str, counts: Iterable[int], total: int | None = None) -> int:
    """Runs `counts` to its end, and returns the last."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn(description), BarColumn(), TextColumn("{task.completed:,}"), TimeElapsedColumn()
    count = 0
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as progress:
        task = progress.add_task(description, total=total)
        for count in counts:
            progress.update(task, completed=count)
    return count
