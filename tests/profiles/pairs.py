"""Profiles that have twins, built from the definitions and not by the library's own search."""

from fractions import Fraction

import numpy as np

from hmmlib import ProfileHMM
from hmmlib.profiles.parameters import node_keys
from tests.profiles.examples import random_profile, random_row


def altered(profile, nodes=(), match=()):
    """`profile` with some transitions and match rows replaced, each given by its node."""
    transitions = [{**node, **dict(nodes).get(k, {})} for k, node in enumerate(profile.transitions)]
    rows = [dict(match).get(k, row) for k, row in enumerate(profile.match, 1)]
    return ProfileHMM(transitions, rows, profile.insert, profile.alphabet)


def nudged(profile, k, source, target, by):
    node = profile.transitions[k]
    return altered(profile, {k: {source: node[source] - by, target: node[target] + by}})


def padded(profile):
    """An equal profile with one more match state, for a positive standard one."""
    *nodes, last = profile.transitions
    stay, small = last["II"], min(last.values()) ** 2 / 2
    node = {}
    for x in {key[0] for key in last}:
        skip = last[x + "M"] / (1 - small)
        node |= {x + "D": skip, x + "M": (1 - skip) / 3, x + "I": (1 - skip) * 2 / 3}
    end = {"MM": 1 - stay, "MI": stay, "IM": 1 - stay, "II": stay, "DM": 1 - small, "DI": small}
    inserts = [*profile.insert, profile.insert[-1]]
    return ProfileHMM([*nodes, node, end], [*profile.match, inserts[-1]], inserts, profile.alphabet)


def repeated(node, profile):
    """`profile` with `node` at every node. At the last one, nothing is left to delete."""
    last = {"MM": Fraction(1, 2), "MI": Fraction(1, 2), "II": node["II"], "IM": 1 - node["II"]}
    # The last delete state keeps the root of the numerator of DM.
    odds = node["DI"] * node["IM"] / (node["DM"] * last["IM"])
    last |= {"DI": odds / (1 + odds), "DM": 1 / (1 + odds)}
    first = {key: value for key, value in node.items() if key[0] != "D"}
    nodes = [first, *[node] * (profile.length - 1), last]
    return ProfileHMM(nodes, profile.match, profile.insert, profile.alphabet)


def tied_pair(seed, length, alphabet="ACGT", denominator=100):
    """A profile with tied transitions, and the one in which all its delete states are swapped."""
    rng = np.random.default_rng(seed)
    t = {x + y: p for x in "MID" for y, p in zip("MID", random_row(rng, 3, denominator), strict=True)}
    tied = repeated(t, random_profile(seed, length, alphabet=alphabet))
    before, after = t["II"] - t["MI"] * t["ID"] / t["MD"], t["II"] - t["DI"] * t["IM"] / t["DM"]
    nodes = [dict(node) for node in tied.transitions]
    for old, new in zip(tied.transitions, nodes, strict=True):
        if "MD" in old:
            new["MD"] = old["MD"] * (1 - before) / (1 - after)
            new["MI"] = 1 - old["MM"] - new["MD"]
            new["IM"] = old["MI"] * old["IM"] / new["MI"]
            new["ID"] = 1 - old["II"] - new["IM"]
        if "DM" in old:
            new["DM"] = old["DM"] * (1 - after) / (1 - before)
            new["DI"] = 1 - new["DM"] - old["DD"]
    return tied, ProfileHMM(nodes, tied.match, tied.insert, alphabet)


def flat(profile):
    """`profile` with every row of transitions uniform."""
    nodes = []
    for k in range(profile.length + 1):
        keys = node_keys(profile.topology, k, profile.length)
        nodes.append({key: Fraction(1, sum(other[0] == key[0] for other in keys)) for key in keys})
    return ProfileHMM(nodes, profile.match, profile.insert, profile.alphabet)


def with_background(profile, positions):
    return altered(profile, match=dict.fromkeys(positions, profile.insert[0]))


def reordered(profile, order):
    """A no-delete profile with its gaps in another order."""
    nodes = [profile.transitions[k] for k in order]
    return ProfileHMM(nodes, profile.match, profile.insert, profile.alphabet)


def behind_deletes(profile, count):
    """An equal profile that begins by skipping `count` match states, which no path visits."""
    first = {key.replace("M", "D", key[0] == "M"): value for key, value in profile.transitions[0].items()}
    nodes = [{"MD": 1}, *[{"DD": 1}] * (count - 1), first, *profile.transitions[1:]]
    match, insert = ([rows[0]] * count + list(rows) for rows in (profile.match, profile.insert))
    return ProfileHMM(nodes, match, insert, profile.alphabet)


def by_inserts_alone(profile):
    """An equal profile, for a no-delete one, in which inserts with no loop stand in for the match states."""
    nodes, insert = [], []
    for k, node in enumerate(profile.transitions):
        x, y = "D" if k else "M", "D" if k < profile.length else "M"
        nodes += [{x + y: node["MM"], x + "I": node["MI"], "II": node["II"], "I" + y: node["IM"]}]
        insert += [profile.insert[k]]
        if k < profile.length:
            nodes += [{"DI": 1, "ID": 1}]
            insert += [profile.match[k]]
    return ProfileHMM(nodes, insert[1:], insert, profile.alphabet)
