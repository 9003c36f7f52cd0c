"""The constants of the motif fit that were tuned and not derived. Numerical limits stay with their code.

They trade power against time. The p-value is valid for any values of them. After a change to those of the
search, rerun `python -m tests.studies.search_level`, since `sequence_needed` is calibrated on it.
"""

import math

# The model
PSEUDOCOUNT = 0.25
WIDTHS = range(4, 31)  # those that are considered when none is given
MAX_WIDTH = 50  # of one that is given
START_WEIGHT = 25  # A known motif counts as so many sites, which lifts its zeros.

# The null
BLOCK = 150  # bases that share a Markov chain, and are shuffled together
USUAL_ORDER = 2
BASES_AN_ENTRY = 16  # of a chain, for it to be fitted
LEAST_BASES = (16 * BASES_AN_ENTRY, 64 * BASES_AN_ENTRY)  # for orders 1 and 2
LEAST_BLOCK = (10, 14)  # for orders 1 and 2: a shorter block has almost no shuffle but itself
HETEROGENEOUS = 2.0  # Blocks are tilted if they differ by so many standard errors more than chance allows.
TILTED_KMERS = 3  # the longest words that they are tilted towards
CODING = 4.0  # Shuffles keep the reading frame if one shows by so many standard errors,
CODON_LAGS, CODING_SAMPLE = range(9, 99, 3), 1_000_000  # at these distances, in at most so many bases.
MAX_ORDER = 5
DEPENDENT = 2.5  # The order is raised if the data show a longer chain by so many standard errors,
NOISE_GAIN = 40.0  # unless the motif gains more nats than this and what such a chain can add,
CHAIN_GAIN = (0, 14, 14, 14, 42, 56)  # which is, by order, so many times its counts' excess variance,
UNEXPLAINED = 1 / 3  # or that chain leaves it this share of its gain.
HINTED = 1.5  # From so many standard errors, what the next order explains is no help against permutations.
PLAIN, FURTHER = 1.0, 0.04  # Sites that give the next order so much excess give a later one this share of it.

# Steps in composition
DRIFTING = 4.0  # Blocks are cut at them if nearby bases agree by so many standard errors more than chance,
DRIFT_LAG, DRIFT_RANGE = 3, 10  # from this distance on, with a weight that falls by e over this one.
DRIFT_LEFT = 0.4  # This share of that score must be left outside the winner's sites.
STEEP_DRIFT = 0.3  # Other pairs than G and C need so much for each root of a base, or a winner that gains
BLUR = 5  # when each column is the mean of those up to so far away.
PATCH = 0.3  # Blurred like that, a patch keeps this share of its gain,
PATCH_NOISE = 3.0  # and it owes at most so many nats a column to telling the bases of its pair apart.
TRACT_ROUNDS = 3  # So often, a patch that outlasts the cuts is masked.
MOSTLY_PATCH = 0.6  # A vague winner that keeps this share is cut at every drift, even if it owes more.
USUAL_DRIFT = 0.06  # for each root of a base, in real DNA. The final fit is cut at any pair that exceeds it
DRIFT_MARGIN = 12.0  # by so many standard errors. Short of that, the noise of the draws outweighs the bias.
RUN = 0.65  # With more than this share of one base, a winner is never blurred, and a column is sharp.
PURE_RUN = 0.9  # With less in most columns, any drift biases its final fit. With more, cuts would.
STEP_BIN = 5  # bases between the places where they may lie
LEVELS = (-1.5, -1.0, -0.6, -0.25, 0.0, 0.25, 0.6, 1.0, 1.5)  # Levels start so far from the mean log odds,
LEVEL_WEIGHT = 20  # which counts as so many bases.
STEP_RATE, MOST_STEP_RATE = 0.15, 0.2  # the chance that a bin's level is drawn afresh: at first, and at most
STEP_ROUNDS, STEP_SAMPLE = 11, 20_000  # They are learned in so many rounds, from so many bases.
SHARED_STEP = 15.0  # A step at one place in all records must gain so many nats,
SHARED_SHARE = 0.1  # and this share of what the winner gains,
STEP_REACH = 15  # in so many columns on each side.
STEP_COLUMNS = 1000  # It lies among so many at the records' start, middle or end.
SHARED_SPREAD = 0.2  # the relative variance that is expected of the tilts between such steps
SHARED_UNEVEN = 0.03  # In long records they are dropped if the parts between them have this much.
SHARED_GROWTH = 1.2  # More cuts are made only if they multiply their number by this.
SHARED_LEFT = 0.8  # For the final fit, this share of the gain a base must be left outside the winner's sites.
SHARP_COLUMNS = 4  # So many columns with more than RUN of one base are no composition,
MAJORITY = 0.5  # nor are two runs that long in which different bases have this share.
PAIR_MEDIAN, MEDIAN = 3, 5  # Medians over so many columns each way, of one pair and of the rest, must leave
ROUGH, ROUGH_DOUBT = 0.2, 3.0  # less than this share of their differences, beyond so many standard errors.

# Copies
COPY = 24  # An exact match of so many bases is a copy,
CHANCE_COPY = 0.01  # and so is any other that neither chance nor a motif gives this often.
THOROUGH = 2**17  # Under so many bases, every k-mer is a seed for them.
NEIGHBOURS_ALIKE = 9  # A match is followed if so many of the 16 bases around a shared k-mer are equal,
MATCH, MISMATCH = 3, 2  # with these gains and costs for a pair of bases,
DROP = 20  # until its score falls so far below its best,
LEAST_GAIN, GRACE = 1, 100  # or it gains less than this for each base after so many.
CHANCE_AGAIN = 0.1  # A short record may come as often as its site would with this chance.
PACKED = 2 / 3  # Sites that cover this share of the data are what the data are, and no repeat in them.
PACKED_TRIAL = 3000  # bases in which such sites are looked for, if a quarter of the data are copies

# Relatives
KINSHIPS = ((0.92, 0.04), (0.45, 0.01))  # close and remote: the chances to inherit a base and to slip
LONG_GAP = 0.005  # the chance to jump to any diagonal nearby
STOP = 8.0  # nats that a match pays on each side where both records go on
KIN_REACH = 100  # A match is followed for so many bases each way,
HOPELESS = 0.005  # or until its ratio falls to this.
CHANCE_RELATIVE = 0.05  # bounds the chance that any of a motif's sites gets a false relative,
CHANCE_AMONG_RELATIVES = 0.5  # and this that a record does, once the data are known to be related.
SHORTEST_TWIN = 12  # Two sites that are equal over so many bases are copies,
CHANCE_TWIN = 0.001  # if the other sites give any such pair only this chance.
SHORT_READ = 60  # In records up to this length,
KIN_ODDS = 1 / 6  # that bound rises in proportion to the odds that a base is inherited, from these on,
MOSTLY_RELATED = 2 / 3  # for matches that cover this share of a record.
SCRAP = 12  # A shorter piece of such data cannot show its relatives, and is not searched.
PARTNERS = 6  # of each k-mer
RELATED_SITES = 0.1  # A clear motif is sought again if relatives hold this share of its sites,
DOUBTFUL = 25.0  # and an unclear one, with fewer nats after the charge for width, if they hold any.
RELATED_BASES = 0.1  # Short reads with this share of copies are related, whatever the sites show.
KIN_ROUNDS = 8  # the most searches that follow

# Adapters
ADAPTER_SAMPLE, ADAPTER_REACH = 128, 150  # They are looked for in so many records, so far from each end.
SHORTEST_ADAPTER, ADAPTER_SHARE = 6, 1 / 3  # So many bases must be exact in this share of the records.
CONSTANT = 0.75  # the least share of reads that agree in each column
INSERT, INSERTS_ALIKE = 8, 3 / 8  # In so many bases after an adapter, most pairs share no more than this,
FLAT = 0.31  # and the mean pair no more than this if a whole record could be a site.
OWN_COLUMN = 0.2  # the chance that a site's column is unlike an adapter's
SITE_ODDS = 2.0  # nats from which a lone constant word is part of aligned sites
CONSTANT_SITE = 12  # Up to this length it is the motif even so, if no clear one lies behind it.
FEWEST_READS = 5  # that can show a column to be constant
VARIANT = 2 / 3  # An end with more of a word's bases than this holds no other word.
IN_STEP = 3  # A read that has the last so many bases right has not slipped.
INSERT_WORD = 4  # Most pairs of unrelated inserts begin without so long a word in common.
PAIR_SCORE, GAP_COST = 2, 4  # what a pair of bases gains or costs, and a gap
OVERHANG_COST = 1  # of a letter beyond what the sample showed of an adapter
SURE_SCORE = 4 * PAIR_SCORE  # shows an adapter

# Seeds
KMERS = ((6, 0), (8, 0), (8, 2), (8, 4), (8, 6), (8, 8), (8, 10), (8, 12))  # letters, and the gap amid them
KMERS_TRIED = 32  # of each of these shapes
COMMON_TRIED, COMMON_BLOCKS = 8, 2  # and so many more that are in most blocks, and in more than this number
USUAL_MATCHES = 100  # Only so much of the data is read as holds a k-mer so often by chance,
MOST_MATCHES = 1000  # and at most so many of its matches.
NEIGHBOUR = 0.25  # what a match with one wrong letter is worth
ALIKE = 0.8  # Matrices that correlate better than this would climb to the same motif.

# The search
STARTS = 20
FINALISTS = 4
MOVES = 4  # of a finalist's frame
FAINT = 0.12  # nats a site that a column must add
SHARPNESS_CREDIT = 4.0  # Where widths compete, a motif is credited with so many times its information,
USUAL_COLUMN = 0.5  # beyond so many nats a column.
PILOT = 40_000  # Data of three times as many bases are first searched in part,
PILOT_SCORE = 50.0  # which is enough if the winner has so many nats,
PILOT_LEAD = 1.3  # and so many times those of any other motif.
SYMMETRIC = 0.6  # the correlation with its reverse complement from which a motif is nearly a palindrome
ASYMMETRY = 2.0  # nats a column: about the most that a lopsided peak gains on a true palindrome

# The final fit
SPECIFICITY_LEFT = 0.35  # the least share of the search's motif's, when the background is freed,
SHAPE_KEPT = 0.9  # and the least correlation with it, if any is lost
SPECIFICITY_KEPT = 0.5  # the least share of its start's, for a rival frame
SETTLED = 0.2  # Rounds stop when they move the sites by under so many roots of their number.
FIRST_DRAWS = 2  # Where steps are drawn, the frame is chosen after so many rounds,
AVERAGED_DRAWS, DRAW_CYCLES = 4, 2  # and the motif is the mean of so many more, of so many cycles each.
TREND, MOST_DRAWS = 0.3, 24  # They go on while they move the sites by so many roots of their number.
RETURN_ROUNDS = 6  # So do at most so many fits, which each take back the copies that the last explains.
ENRICHED_DOUBT = 2.0  # Sites must outnumber the controls' by so many standard errors,
ENRICHED = (1.25, 1.5)  # as a factor in this range.
MASKED_IN_BOTH = 3  # At most so many motifs that do not are masked.
FEWEST_SITES = 1.5  # One site is no pattern, whatever the permutations say.
FEW_SITES = 50  # With fewer, an interval also reaches its full number of standard errors each way.
NEAR_ZERO = 2.0  # A probability under so many standard errors pulls on the density.
DENSE = 0.25  # Sites that cover this share of the data are tried in other frames too,
CROWDED = 0.4  # and from this share in other widths.
FRAME_TIE = 15.0  # nats: about the most that a chain's own noise puts between two frames
OTHER_COLUMN = 0.25  # Matrices with an entry so far apart are not the same motif in the same frame.

# Repeats
INHERITED = 0.6  # the share of its bases that a copy of an element is taken to keep
ELEMENT = 24  # So many conserved columns are called a repeat. More than any width are masked.
SHARP = 0.8  # So is a motif that long, if its likeliest bases are this likely on average.
PERIODIC = 0.85  # the correlation with its own shift from which a motif is called a simple repeat
REPEAT_REACH = 150  # bases that are masked on each side of a repeat's sites
REPEAT_FAMILIES = 8  # the most that are masked in turn

# The test
EVIDENCE_SHARE = 0.1  # of the level; the permutations have the rest
PRIOR_SHARPNESS = (0.3, 4.0)  # A column is drawn from either symmetric Dirichlet law.
PRIOR_LOG_FUGACITY = (-16.0, 8.0)
HEDGES = {0.0: 0.8, 0.4: 0.2}  # of the evidence against controls, each with its prior chance
IMPORTANCE_DRAWS = 4
GLANCE_SHARE = 1e-3  # of the evidence is taken against two rivals only, which settles an overwhelming motif
MOST_OWED = 20.0  # nats to a mild misfit. More is for the cuts and the order to settle.
CHEAP_SEARCH = 20_000  # Up to so many bases, one permutation may do as well as the data.

# Comparing motifs
ALIGNED = 0.75  # An alignment holds at least this much of one motif's squared departure from flat.
TIED = 0.9  # Alignments that agree this nearly as well as the best are all tried.
VAGUER = 2.0  # A fit on the shared positions alone may have so many times the variance.


def rivals_in_search(bases: int) -> int:
    """How many shuffles or controls a block is compared with while motifs compete."""
    return min(max(200_000 // bases, 4), 32)


def rivals_in_test(bases: int) -> int:
    """How many shuffles the evidence is taken against. A block gives at most the log of one more."""
    return min(max(2_000_000 // bases, 4), 255)


def sites_compared(is_doubtful: bool) -> int:
    """How many of a motif's likeliest sites are tested for kinship. Only large families make a clear one."""
    return 64 if is_doubtful else 24


def column_charge(bases: int) -> float:
    """About what a search of noise gains from one more column, in nats."""
    return min(4.0, 0.4 * math.log1p(bases))


def share_of_charge(rivals: int) -> float:
    """What is left of that against controls, where a site gains at most the log of one more than `rivals`."""
    return min(math.log1p(rivals) / 4, 1.0)
