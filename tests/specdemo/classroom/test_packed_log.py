import pytest

from specdemo.classroom.packed_log import BLOCK, PackedLog


@pytest.mark.parametrize("length", [0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK + 7])
def test_a_packed_log_reads_on_from_anywhere(length):
    log, lines = PackedLog(), ["" if number % 9 == 0 else str(number) for number in range(length)]
    for line in lines:
        log.append(line)
    for first in {0, length // 2, max(0, length - 1), length}:
        read = []
        while more := log.since(first + len(read)):
            read += more
        assert (read, len(log)) == (lines[first:], length)
