"""Notices that a learner's code will never return, and says where it is."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path

# Both run from the last sign of life. Processor time catches a spinning loop early, even on a busy machine.
SPINNING_SECONDS = 5
WAITING_SECONDS = 30


class Watchdog:
    def __init__(self, workshop: Path, stop: Callable[[str], object]) -> None:
        self.workshop, self.stop = workshop, stop
        self.feed()
        threading.Thread(target=self._watch, daemon=True).start()

    def feed(self) -> None:
        self.fed, self.used = time.monotonic(), time.process_time()

    def _watch(self) -> None:
        while True:
            time.sleep(0.25)
            frames = [each for top in sys._current_frames().values() for each in traceback.extract_stack(top)]
            if any(each.name == "<module>" and "-packages" in each.filename for each in frames):
                self.feed()  # importing the SDK is slow, and no fault of theirs
            elif time.process_time() - self.used > SPINNING_SECONDS:
                self.stop(f"Your code did not finish. Look for a loop with no end.\n{self.where(frames)}")
            elif time.monotonic() - self.fed > WAITING_SECONDS:
                self.stop(
                    f"Nothing happened for {WAITING_SECONDS} seconds. "
                    f"Look for a loop or a wait with no end.\n{self.where(frames)}"
                )

    def where(self, frames: Iterable[traceback.FrameSummary]) -> str:
        """The last few frames that are in the learner's files."""
        theirs = [frame for frame in frames if Path(frame.filename).is_relative_to(self.workshop)]
        return "".join(traceback.format_list(theirs[-3:]))
