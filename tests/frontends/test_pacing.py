import pytest

from tomlplay.frontends.pacing import Pacer


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.mark.parametrize("frame_rate", [30, 60, 144])
def test_game_time_follows_the_clock_at_any_frame_rate(frame_rate):
    clock, ticks = Clock(), 0
    pacer = Pacer(clock)
    for frame in range(10 * frame_rate):
        clock.now = frame / frame_rate
        ticks += len(list(pacer.ticks(60)))
        assert ticks + pacer.blend == pytest.approx(clock.now * 60)


def test_a_stall_is_not_made_up_for():
    clock = Clock()
    pacer = Pacer(clock)
    list(pacer.ticks(60))
    clock.now = 3600
    assert [len(list(pacer.ticks(60))) for _ in range(2)] == [15, 0]


def test_slow_ticks_still_let_frames_through():
    clock = Clock()
    pacer = Pacer(clock)
    for _ in range(20):
        clock.now += 0.02
        start = clock.now
        for _ in pacer.ticks(60):
            clock.now += 0.04
        assert clock.now - start < 0.1
    assert clock.now > 1
