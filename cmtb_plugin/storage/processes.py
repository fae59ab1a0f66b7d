"""Child processes that do not outlive the process that started them."""

import multiprocessing
import os
import threading
import time

_SECONDS_BETWEEN_LOOKS = 0.5


def end_with_parent(parent: int | None = None) -> None:
    """Called in a child: ends it once its parent is gone, even if that was killed outright.

    A child of `multiprocessing` knows its parent. Any other should be given the parent's process
    id, since the parent may die before the child gets here.
    """
    started_by = multiprocessing.parent_process()
    expected = parent or os.getppid()

    def watch() -> None:
        if started_by:
            started_by.join()
        else:
            # An orphan is handed to another parent.
            while os.getppid() == expected:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    threading.Thread(target=watch, name="end-with-parent", daemon=True).start()
