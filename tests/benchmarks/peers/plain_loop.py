"""A rule that must run one match at a time, as a loop over plain objects."""

from dataclasses import dataclass

from timing import serve, time_ticks


@dataclass(slots=True)
class Cart:
    need: float
    trips: float = 0.0


def turns(count):
    carts = [Cart(index % 7 + 1.0) for index in range(count)]
    totals = {"served": 0.0}

    def tick():
        fuel, served = count * 3.0, totals["served"]
        for cart in carts:
            if fuel >= cart.need:
                fuel -= cart.need
                cart.trips += 1.0
                served += 1.0
        totals["served"] = served

    return time_ticks(tick, tally=lambda: totals)


if __name__ == "__main__":
    serve(turns)
