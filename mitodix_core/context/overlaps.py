"""How a second segmentation lies over the user's masks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import Array, Table, runs_of, sum_by
from . import constants as c


@dataclass(frozen=True)
class Overlaps(Table):
    """A row for each mask and region of the second segmentation that are rivals."""

    mask: Array
    region: Array
    light: Array  # that they share
    of_mask: Array  # that light as a share of all that the mask shares with any region
    of_region: Array  # and as a share of the region's

    @property
    def same(self) -> Array:
        """The two are one hypothesis."""
        return (self.of_mask > c.SAME_OF_MASK) & (self.of_region > c.SAME_OF_REGION)

    def whole_masks(self) -> Array:
        """Return the masks that the second segmentation takes for most of one nucleus."""
        return self.mask[self.of_mask * self.of_region > c.MOST]

    def lobes(self, count: int) -> Array:
        """Count the nuclei beyond the first that it sees in each of `count` masks."""
        held = (self.of_mask > c.LOBE) & (self.of_region > 0.5)
        return np.maximum(np.bincount(self.mask[held], minlength=count) - 1, 0)


def find_overlaps(masks: Array, regions: Array, signal: Array) -> Overlaps:
    """Compare two label images, each numbered from 1. The table counts from 0."""
    base = int(regions.max()) + 1
    starts = runs_of(masks, regions)[0]
    codes = masks.ravel()[starts].astype(np.int64) * base + regions.ravel()[starts]
    light = np.add.reduceat(np.maximum(signal.ravel(), 0), starts)
    light, (codes, pair) = light[codes > 0], np.unique(codes[codes > 0], return_inverse=True)
    light = sum_by(pair, light, len(codes))
    mask, region = np.divmod(codes, base)
    own, theirs = (np.bincount(rows, light)[rows] for rows in (mask, region))
    rival = (mask > 0) & (region > 0) & (light > c.RIVALRY * np.minimum(own, theirs))
    mask, region, light = mask[rival] - 1, region[rival] - 1, light[rival]
    return Overlaps(
        mask, region, light, light / np.bincount(mask, light)[mask], light / theirs[rival]
    )
