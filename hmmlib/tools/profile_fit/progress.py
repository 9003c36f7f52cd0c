"""A line that says what a long fit is doing, and leaves nothing behind."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

ProgressLike: TypeAlias = bool | Callable[[str], object] | None

# About two seconds. Work is counted, not time, so that a busy machine prints what an idle one does.
_LONG = 400_000_000


class _NotebookLine:
    """A file whose last line shows in a cell's output. Written to stderr, it would stay there when erased."""

    def __init__(self) -> None:
        from IPython.display import display

        self._shown = display({}, raw=True, display_id=True)  # type: ignore[no-untyped-call]

    def write(self, text: str) -> None:
        self._shown.update({"text/plain": text.strip()} if text.strip() else {}, raw=True)

    def flush(self) -> None:
        pass


class Progress:
    """Counts passes over the records. `option` is `fit_profile`'s `progress`."""

    def __init__(self, option: ProgressLike) -> None:
        if not (option is None or isinstance(option, bool) or callable(option)):
            raise TypeError(f"progress must be True, False, None or a function of one string, not {option!r}")
        self.option, self.stage = option, ""
        self._cells = self._passes = 0
        self._bar: Any = None
        self._lock = threading.Lock()

    def advance(self, cells: int) -> None:
        """Note a pass of this size, from any thread."""
        with self._lock:
            self._cells, self._passes = self._cells + cells, self._passes + 1
            if callable(self.option):
                self.option(self.stage)
            elif self._bar is not None:
                self._bar.set_description_str(self.stage, refresh=False)
                self._bar.update()
            elif self.option or (self.option is None and self._cells > _LONG):
                from tqdm import tqdm

                self._bar = tqdm(
                    desc=self.stage,
                    initial=self._passes,
                    bar_format="{desc}: pass {n} [{elapsed}]",
                    file=_NotebookLine() if "ipykernel.zmqshell" in sys.modules else sys.stderr,
                    leave=False,
                    miniters=1,
                )

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
