"""Written by notebook 10_no_deletions through `make formulas`. Do not edit."""

from hmmlib.formulas import Values


def system_row(direct: Values, x: Values, match: Values, insert: Values, earlier: Values, later: Values) -> tuple[Values, Values]:
    """How x_m and y_(m-1) enter the probability of given letters in places m - 1 and m.

    Notebook 10_no_deletions, equation (17) and (18).
    """
    return ((direct*later*match*x + 0*insert + 0*earlier), (direct*earlier*insert*(1 - x) + 0*match + 0*later),)


def match_letter(seen: Values, total: Values) -> Values:
    """An emission, from the shortest words with the letter and all of them.

    Notebook 10_no_deletions, equation (2).
    """
    return seen/total


def first_transition(seen: Values, match: Values, insert: Values) -> Values:
    """x_1, from how often a word starts with a letter.

    Notebook 10_no_deletions, equation (3).
    """
    return (-insert + seen)/(-insert + match)


def insertion_odds(x: Values, y: Values) -> Values:
    """The odds of one inserted letter in a gap against none.

    Notebook 10_no_deletions, equation (19).
    """
    return y*(1 - x)/x


def exit_probability(odds: Values, x: Values) -> Values:
    """y, from a gap's insertion odds.

    Notebook 10_no_deletions, equation (19).
    """
    return -odds*x/(x - 1)


def insert_letter(seen: Values, match: Values, leave: Values, stay: Values) -> Values:
    """An insert emission, from the first letter and the ratios y_1 / x_1 and (1 - y_1) / (1 - x_1).

    Notebook 10_no_deletions, equation (3).
    """
    return (leave*seen + match*stay - match - seen*stay)/(leave - 1)
