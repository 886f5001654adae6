"""Every constant of the default method, with its reason. None belongs to one kind of movie.

Lengths are in cell radii, ratios are natural logarithms, and rates are for each cell and frame.
A *prior* is where a fit starts, and counts as a few events. All else is fixed.
"""

from __future__ import annotations

# Segmentation hypotheses
HALO = 0.2  # around an outline, whose light is the cell's: tight and loose masks then agree
WHOLE = 0.6  # radius from which a mask counts as a whole cell, and not as a speck
BROAD_CONTACT = 0.6  # of the smaller mask's width: such a border is no neck, but may be a cut
RIVALRY = 0.25  # share of the smaller region's light from which two regions conflict
SAME_OF_MASK, SAME_OF_REGION = 0.85, 0.7  # shares of light from which two outlines are one
MOST, LOBE = 0.6, 0.2  # shares of light: most of one nucleus, and the least that is a second one
COVERED = 0.4, 0.8  # shares of a region within masks: they miss it, and they cover it
DARKEST = 0.05  # of the least visible level: a mask may hold no light at all, and 0 has no log

# What the image is worth. Its light is a marker of the cell if it passes three tests.
MARKER_VISIBLE = 0.8  # share of masks that stand out from the background
MARKER_OUTLINED = 0.5  # share of masks that the light alone outlines in much the same way
MARKER_STEADY = 0.025  # a cell's typical change of light between frames, or else
MARKER_FOLLOWS = 0.45  # that change over the change of its size,
RESHAPED = 0.85  # among the cells whose size changes by more than this quantile
WITNESSES, WITNESS_FRAMES = 300, 5  # masks, and at most so many frames, for the second test

# What the masks are worth
MOST_REDRAWN = 0.2  # cuts and joins for each plain division, below which they need no rivals
LIKE_REACH = 2.0  # within which a cell's like in the next frame is taken for that cell

SAME_SIZE, STAMPED = 0.06, 0.7  # so large a share of masks so alike in size are stamps, not cells

# Drift
LARGEST_JUMP = 12.0  # of the stage
AGREEMENT = 0.5  # two displacements this close vote for one jump
VOTERS = 60  # enough for a majority, whatever the number of cells
ALIKE = 0.3  # sizes this close may be one cell's
COLONY = 1.5  # cells lie at most this many times as far from their centre as packed ones would
FEWEST_AGREEING = 5  # cells: fewer cannot tell drift and bleaching from their own changes

# Edges. These only save time: each is far beyond what the densities allow.
REACH = 4.5
MOVES_TRIED, PARTS_TRIED = 5, 6  # nearest cells; with rival outlines, half as many again
MIDPOINT_REACH = 2.5  # from a mother to the middle of her daughters
SUM_RANGE, PART_RANGE = 1.4, 2.5  # the parts' sum over the whole, and one part over the other
PLAIN_STEP, PLAIN_CHANGE = 0.35, 0.12  # a cell this like one before is plainly no newborn
SWAP_REACH = 1.0  # two such cells do not change places over a longer way
GAPS = 3, 12  # frames for which a cell may be unseen: in any movie, and at most
FINDABLE = 1.0  # between those, for as long as its typical steps add up to less than this
FOLLOWED_STEP = 0.6  # a cell with its like this near in the next frame has no gap after it
LOOSE_ENDS = 1e-3, 0.05  # probability of ending or starting a track, to try short and long gaps
HOPELESS = 16  # log odds against an edge, at the start, at which it is dropped
LEAST_PRICE = -5.0  # the log weight at which a cell that no move wants is had
SETTLED = 1e-9  # and its probability, once the densities are fitted

# Densities
FREEDOM = 4  # of Student's t: one odd measurement must not veto an event
PRIOR_EVENTS = 6  # what a prior counts for
LEAST_WEIGHT = 0.01  # probability below which an edge or a cell is left out of a fit
SAMPLE = 5000  # ordinary cells that a fit looks at: more would only take time
RADIUS_FRAMES = 9  # over which the typical radius is smoothed
# Scales of the regimes of a move. Only the first is fitted. The others stay this many times wider.
REGIMES = {
    "calm": ({"own_step": 0.25, "own_size": 0.06, "intensity": 0.06}, 1),
    "reshaping": (
        {"own_step": 0.4, "own_size": 0.3, "intensity": 0.05},
        1.5,
    ),  # in or after mitosis
    "restless": (
        {"own_step": 0.5, "own_size": 0.3, "intensity": 0.25},
        3,
    ),  # at the edge, or a poor mask
}
REGIME_SHARES = (0.85, 0.1, 0.05), (0.4, 0.1, 0.5)  # priors: inside the frame, and at its edge
# Priors of a division: the daughters lie to either side of their mother, and each gets half.
DIVISION = {
    "step": 0.4,
    "size": 0.3,
    "intensity": 0.12,
    "unequal_size": 0.2,
    "unequal_intensity": 0.15,
    "apart": 0.3,
}
MOTHER_STEP = 3, 0.15  # its prior step is at most so many ordinary steps, and at least this
APART = 2.0  # prior: the sisters touch
WITHOUT_SIZE = 2  # points have their spacing for a radius, so distances in it are less certain
UNEVEN, EQUALLY_BRIGHT = 1.0, 0.2  # scales of an unequal division's sisters, and their brightness
ODD = {
    "step": 1.25,
    "size": 1.3,
    "intensity": 3,
    "unequal_size": 2.5,
    "unequal_intensity": 4,
}
FORM_SHARES = 0.9, 0.03, 0.07  # priors: even, uneven, and odd (abnormal, or out of the plane)
# Priors of two things that one mask can hold: they are in contact, and of any size.
TOUCHING = {"unequal_size": 0.6, "unequal_intensity": 0.8, "contact": 0.2}
CONTACT = -0.1  # their distance over the sum of their radii
SHAPE_WEIGHT = 0.3  # in the calm regime alone: a mask that changes in size changes in shape too
AXIS_WEIGHT = 0.6  # of how the mother, and the daughters, lie along their axis: they agree
NEIGHBOURHOODS = 4, 16  # cells whose mean step may predict a cell's own
ERROR_RANGE = -1, 1.5  # how far a cell's expected error may lie from a typical one's

# Priors of rates
DIVISION_RATE, MERGE_RATE, SPLIT_RATE = 0.01, 0.003, 0.003
LAPSE_RATE = 0.01  # the masks lose a cell, or find it again
LAPSE_WEIGHT = 0.5  # a lapse ends too, and its two edges share the cost
GAP_RATE, DIVISION_GAP_RATE = 0.003, 0.03  # of one frame; a marker may vanish in mitosis
END_RATE, END_AT_EDGE, END_IF_SLIGHT = 0.003, 3.5, 3.5  # appearing or leaving, and its log odds
SLIGHT_RADIUS, SLIGHT_CONTRAST = 0.5, 2  # below these, things come and go with the threshold
KIND_RATES = 1, 0.1, 0.1, 0.3  # that a hypothesis of each kind is real

# Errors of the masks
UNPAIRED = 0.5  # false splits that no merge vouches for, over those that one does
SAME_AXIS, SAME_SHARE = 0.7, 0.4  # cosine, and log ratio: a split then mirrors a merge
ALIKE_BY_CHANCE = 0.2  # share of unrelated splits that pass that test
SISTERS_REJOIN = 0.01  # the least share of true sisters whose masks soon merge
LOOK_ALIKE = 0.3  # share of false splits that have the geometry of a division
OVERSIZE = 4  # power of its size by which a mask of nuclei is likelier to come apart
# Lobes speak against a mask as far as they are rare in masks of one cell's size.
LOBED_RATE, ONE_CELL = 0.05, 1.3  # their prior rate, and that size over the median
LOBE_WEIGHT = 2  # lobes last for as long as a merge does, whose edges are paid only once

# Log odds that a whole cell is real. They are of the order of what its appearing and leaving
# cost, so a mask is given up only for a rival, and an unmasked one needs a track of its own.
TRUST_IN_MASKS, TRUST_UNMASKED = 18, 14
RIVAL_DOUBT = 1  # where the evidence is even, the user's mask stands

# Cues along the tracks
MEMORIES = 1, 4, 16  # frames over which a track is averaged: the movie chooses among them
CUE_SCALE = 0.5  # prior standard deviation of a cue's coefficient, in the cue's own scatter
WIDE_SCALE = 1.5  # and for a cue that is 0 or 1
CONDENSING = 0.35  # prior coefficient of a marker's brightness: chromatin condenses
NEVER_REQUIRED = 0.05  # share of divisions that show none of what the others show
SISTERS_WEIGHT = 0.5  # sisters look alike, so the two count as one
SOON = 6  # frames: priors for a track that began or ends within so many
NEWBORN, UNSTEADY = -0.8, -1.2  # log odds of dividing, for each memory after a birth; after a lapse
CONDENSED = 0.15, 0.45  # brightness over the resting level: no sign of mitosis, and a plain one
UNCONDENSED = 0.1  # prior share of divisions with no such sign
CONDENSATION_WEIGHT = 4  # false splits do not condense, and inflate that share: so it counts more
VALLEY = (1.2, 0.3), (0.7, 0.15)  # prior centre and scale: for sisters, and for a mask's parts
PARTING = 0.4  # sisters have parted by the time that ordinary steps add up to this
VALLEY_WEIGHT = 0.5  # their distance has been weighed already
BESIDE_CHROMATIN = 0.6  # weight of the learnt cues where those of a marker say much the same
REGROWTH = (-0.8, -0.2), (6, -6)  # the parts' size over their mother's, and log odds of death
FEWEST_REGROWN = 3  # divisions from which the course of regrowth is known
LONGEST_REGROWTH = 100  # frames: more than it takes at a minute a frame
DEATH_SHARE = 0.02  # prior, of what looks like a division

# Inference
TEMPERATURE = 1.5  # divides all log weights: loops in the graph make the messages too sure
PASSES = 2, 3  # of belief propagation and refitting: before the cues are read, and with them
FIRST_ROUNDS, ROUNDS = 30, 15  # of messages: from nothing, and from those of the last pass
VAST = 200_000  # hypotheses, from which two steps at once would take too much memory
FAR_FETCHED = 8  # log odds against a move, beside a typical one, at which no track follows it

# From edges to events
SAME_FRAMES, SAME_PLACE = 2, 1.0  # two splits this near are two ways to draw one division
SAME_DAUGHTERS = 1.5  # and their daughters this near
MOMENT = 1 / 16  # of the doubling time: no track divides twice within it
PLATES_APART = 1.4  # two anaphase plates are then plainly two cells
PLATES_PARTED, PLATE_SHARE = 1.7, 0.4  # or they part by this factor; each holds this much light
THIRD_REACH = 3.0  # from the mother to a third daughter
THIRD_AWAY, THIRD_SLACK = (
    1.3,
    0.3,
)  # with no marker: she is as near as the others, and fits the lack
LEAST_LINK = 0.02  # probability of a move that the lineage may use
LISTED = 1e-4  # the least probability of a near miss
OVERCOUNTING = 2.5  # related measurements are taken for independent, so log odds are too large
EDGE = 2.5  # from the frame's edge, where many pipelines drop cells on purpose
