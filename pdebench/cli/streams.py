"""Standard streams that may be closed, or lose their reader."""

import io
import os
import sys
from collections.abc import Buffer


class _Forgiving(io.FileIO):
    def write(self, data: Buffer, /) -> int:
        try:
            return super().write(data) or len(memoryview(data))
        except OSError:
            return len(memoryview(data))


def forgive(has_other_product: bool) -> None:
    """No write to them fails. Standard output is exempt where it is the command's whole product."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)  # or the next file that we open would receive what is printed
    os.close(descriptor)
    for number, name in ((1, "stdout"), (2, "stderr")):
        is_forgiving = has_other_product or number == 2
        raw = (_Forgiving if is_forgiving else io.FileIO)(number, "w", closefd=False)
        encoding = getattr(getattr(sys, name), "encoding", None)
        # A name such as λ must not crash an ASCII terminal.
        stream = io.TextIOWrapper(
            io.BufferedWriter(raw), encoding, "backslashreplace", line_buffering=is_forgiving
        )
        setattr(sys, name, stream)
