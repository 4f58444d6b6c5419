"""Where the format is silent, code behaves as Python does."""

from collections import Counter

from support.comparing import compare_with_python
from support.programs import program


def test_programs_give_what_python_does():
    endings = Counter(compare_with_python(*program(seed, faulty=seed % 2 == 0)) for seed in range(50))
    assert endings["finished"] >= 35 and endings["both failed"] >= 2
