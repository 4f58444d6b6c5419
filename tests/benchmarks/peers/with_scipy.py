"""esper objects, with SciPy's k-d tree to find the pairs."""

import esper
import numpy as np
from scipy.spatial import cKDTree
from timing import serve, time_ticks
from workloads import BOX, DT

from peers.with_esper import Position, moving_boxes


class Collision(esper.Processor):
    """Counts the pairs that begin to overlap."""

    def __init__(self):
        self.touching = np.empty(0, np.int64)
        self.touches = 0

    def process(self, dt):
        positions = esper.get_component(Position)
        points = np.column_stack(([at.x for _, at in positions], [at.y for _, at in positions]))
        tree = cKDTree(points, balanced_tree=False, compact_nodes=False)  # the quickest to build
        pairs = tree.query_pairs(BOX, p=np.inf, output_type="ndarray")
        touching = pairs[:, 0].astype(np.int64) * len(points) + pairs[:, 1]
        self.touches += len(np.setdiff1d(touching, self.touching, assume_unique=True))
        self.touching = touching


def collide(count):
    moving_boxes(count)
    collision = Collision()
    esper.add_processor(collision, priority=1)
    return time_ticks(lambda: esper.process(DT), tally=lambda: {"touches": collision.touches})


if __name__ == "__main__":
    serve(collide)
