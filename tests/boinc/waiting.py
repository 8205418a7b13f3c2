import time


def wait_for(condition, what, seconds=120, step=0.01):
    """Returns the condition's first true value. The generous limit is only there to end a failure."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(step)
    return value
