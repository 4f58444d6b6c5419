"""Any code with collections, loops, actions and waits gives a game or a fault, and never a traceback or a hang."""

from collections import Counter

from support.fuzzing import Fuzzer, try_code


def test_random_code():
    fuzzer = Fuzzer(1)
    endings = Counter(try_code(fuzzer) for _ in range(150))
    assert endings["ran"] >= 20 and endings["refused"] >= 20 and endings["faulted"]
