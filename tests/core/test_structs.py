from dataclasses import field, replace

from tomlplay.core.structs import struct


@struct(eq=True, frozen=True)
class Spot:
    x: int
    note: str = field(default="", compare=False, repr=False)


@struct(eq=True, frozen=True)
class Mark(Spot):
    pass


@struct(slots=True)
class Link:
    next: "Link | None" = None


def test_with_eq_the_class_and_the_compared_fields_decide():
    assert len({Spot(1, "a"), Spot(1, "b"), replace(Spot(2), x=1)}) == 1
    assert Spot(1) != Spot(2) and Spot(1) != Mark(1) and Spot(1) != 1


def test_without_eq_only_the_same_instance_is_equal():
    link = Link()
    assert [Link(), link].index(link) == 1


def test_instances_show_their_fields_even_in_a_loop():
    link = Link()
    link.next = link
    assert (repr(Spot(1, "a")), repr(link)) == ("Spot(x=1)", "Link(next=...)")
