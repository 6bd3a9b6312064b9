"""Working through jobs on threads."""

import subprocess
import sys


def test_work_goes_on_after_the_main_thread_has_ended():
    """A program may add and save in an exit handler, or on a thread that it never joins."""
    script = """
import atexit, threading
from termspace._base.batches import map_in_order
def work():
    threading.main_thread().join()
    print(*map_in_order(abs, [-1, -2, -3], 2))
atexit.register(lambda: print(*map_in_order(abs, [-4, -5], 2)))
threading.Thread(target=work).start()
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.stdout.splitlines() == ["1 2 3", "4 5"], ended.stderr
