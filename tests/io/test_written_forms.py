"""No written form of a known matrix may read as a different one."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hmmlib import data, read_motifs

MARKS = ["#DIV/0!", "#N/A", "NaN", "NA", "n/a", "inf", "-", "?", "O.5", "####", "1.200"]


@st.composite
def counts(draw, width):
    """Of aligned sites, so every position has the same total. Small totals make coincidences likely."""
    total = draw(st.sampled_from([1, 6, 10, 20, 100, 5000]))
    cuts = st.lists(st.integers(0, total), min_size=3, max_size=3)
    return np.array([np.diff([0, *sorted(draw(cuts)), total]) for _ in range(width)])


@st.composite
def layouts(draw):
    labels = draw(st.sampled_from(["", "cells", "remark"]))
    return {
        "labels": labels,
        "order": draw(st.permutations(range(4))) if labels else range(4),
        "letters": draw(st.sampled_from(["ACGT", "acgt", "ACGU"])),
        "wording": draw(st.sampled_from(["{}", "{}", "freq_{}", "{} (count)", "Base {}", "P({})"])),
        "transposed": draw(st.booleans()),
        "number_positions": draw(st.sampled_from([None, 0, 1])),
        "number_bases": not labels and draw(st.booleans()),
        "prefix": draw(st.sampled_from(["", "", "0", "V"])),
        "corner": draw(st.sampled_from(["", "Pos"])),
        "separator": draw(st.sampled_from([" ", "\t", ",", ";", ", ", " | "])),
        "scale": draw(st.sampled_from([None, 1, 100])),
        "title": draw(st.sampled_from(["", ">m{}\n", "m{}\n", "# m{}\n"])),
        "between": draw(st.sampled_from(["", "\n"])),
        "one_heading": draw(st.booleans()),
    }


def cells_of(matrix, scale):
    if scale is None:
        return [list(map(str, row)) for row in matrix]
    return [[f"{scale * x:.6f}" for x in row / row.sum()] for row in matrix]


def table_lines(cells, layout):
    labels_rows = layout["transposed"] and layout["labels"] == "cells"
    wording = layout["wording"].replace(" ", "_") if labels_rows else layout["wording"]
    letters = [wording.format(layout["letters"][base]) for base in layout["order"]]
    grid = [[row[base] for base in layout["order"]] for row in cells]
    heading = letters if layout["labels"] == "cells" else list("0123") if layout["number_bases"] else None
    if (first := layout["number_positions"]) is not None:
        grid = [[f"{layout['prefix']}{place}", *row] for place, row in enumerate(grid, first)]
        heading = heading and [layout["corner"], *heading]
    grid = [heading, *grid] if heading else grid
    grid = zip(*grid, strict=True) if layout["transposed"] else grid
    remark = ["# " + " ".join(letters)] if layout["labels"] == "remark" else []
    lines = [layout["separator"].join(row) for row in grid]
    if "|" in layout["separator"]:  # Markdown
        lines = [f"| {line} |" for line in lines]
        lines.insert(1, "|:---" * (lines[0].count("|") - 1) + "|")
    return remark + lines


def outcome(folder, text):
    (path := folder / "known.txt").write_text(text)
    try:
        return [motif.pwm for motif in read_motifs(path)]
    except ValueError as error:
        assert "known.txt: " in str(error)
        return None


def assert_same(found, matrices, text):
    assert [pwm.shape for pwm in found] == [matrix.shape for matrix in matrices], text
    for pwm, matrix in zip(found, matrices, strict=True):
        assert np.allclose(pwm, matrix / matrix.sum(axis=1, keepdims=True), atol=1e-5), text


some_matrices = st.lists(st.integers(2, 7).flatmap(counts), min_size=1, max_size=3)


@settings(max_examples=500)
@given(some_matrices, layouts(), st.none() | st.integers(0, 99), st.sampled_from(["", "# checked"]))
def test_a_table_reads_as_itself_or_not_at_all(tmp_path_factory, matrices, layout, place, stray):
    between = layout["between"] if layout["title"] and not layout["one_heading"] else "\n"
    parts = []
    for number, matrix in enumerate(matrices):
        lines = table_lines(cells_of(matrix, layout["scale"]), layout)
        if number and layout["one_heading"]:
            lines = lines[1:] if layout["labels"] and not layout["transposed"] else lines
        else:
            lines[0] = layout["title"].format(number) + lines[0]
        parts.append("\n".join(lines) + "\n")
    text = between.join(parts)
    # Where remarks are the titles, one more is another title.
    if place is not None and not (stray and "#" in text):
        lines = text.split("\n")
        lines.insert(place % len(lines), stray)
        text = "\n".join(lines)
    found = outcome(tmp_path_factory.getbasetemp(), text)
    if found is not None:
        assert_same(found, matrices, text)
    elif layout["labels"] == "cells" and place is None and not layout["one_heading"]:
        # Labels leave no doubt, unless the counts pass for energies: no base stands out.
        assert any(matrix.max(axis=1).sum() < 0.55 * matrix.sum() for matrix in matrices), text


@settings(max_examples=150)
@given(some_matrices, layouts(), st.sampled_from(["\n\n", "\r\r\n"]))
def test_double_spacing_changes_nothing(tmp_path_factory, matrices, layout, ending):
    # Markdown's rule below a row of data is itself a break.
    has_header = (
        layout["number_positions"] is not None if layout["transposed"] else layout["labels"] == "cells"
    )
    assume(has_header or "|" not in layout["separator"])
    parts = ["\n".join(table_lines(cells_of(matrix, layout["scale"]), layout)) for matrix in matrices]
    text = layout["between"].join(f"{layout['title'].format(i)}{part}\n" for i, part in enumerate(parts))
    clean, spaced = (
        outcome(tmp_path_factory.getbasetemp(), text.replace("\n", end)) for end in ("\n", ending)
    )
    assert (clean is None) == (spaced is None), text
    assert_same(spaced or [], clean or [], text)


@settings(max_examples=300)
@given(
    st.sampled_from(data.motifs()),
    st.sampled_from([1, 10, 100, -1, -10, -100]),
    st.floats(0.35, 0.65),
    st.floats(0.001, 0.02),
    st.sampled_from(["least", "least of each position", "best of each position", "beyond"]),
)
def test_shifted_log_odds_and_energies_are_not_read_as_counts(
    tmp_path_factory, motif, scale, gc, lift, shift
):
    scores = scale * np.log2((motif.pwm + lift) / [1 - gc, gc, gc, 1 - gc])
    scores -= scores.max(axis=1, keepdims=True) if shift == "best of each position" else 0
    scores -= scores.min(axis=1, keepdims=True) if shift == "least of each position" else scores.min()
    scores = (scores + abs(scale) * (shift == "beyond")).round(2 if abs(scale) == 1 else 0)
    text = "A C G T\n" + "".join(" ".join(f"{x:g}" for x in row) + "\n" for row in scores)
    # Where every position is as sharp as the next, the totals are equal, and these are some sites' counts.
    totals = scores.sum(axis=1)
    has_even_totals = totals.min() >= 0.99 * totals.max() or (abs(scale) > 1 and np.ptp(totals) <= 3)
    assert outcome(tmp_path_factory.getbasetemp(), text) is None or (has_even_totals and scale > 0), text


def meme(cells):
    return "MOTIF m\nletter-probability matrix:\n" + "".join(" ".join(row) + "\n" for row in cells)


def transfac(cells):
    return (
        "ID m\nP0 A C G T\n" + "".join(f"{i:02} {' '.join(row)}\n" for i, row in enumerate(cells, 1)) + "//\n"
    )


def stamp(cells):
    return "DE\tm\tfamily\n" + "".join(f"{i}\t{' '.join(row)}\tN\n" for i, row in enumerate(cells)) + "XX\n"


def encode(cells):
    def letter(row):
        shares = [float(cell) if cell not in MARKS else 0 for cell in row]
        return "ACGT"[np.argmax(shares)] if max(shares) > 0.5 else "N"

    return ">m_known1\n" + "".join(f"{letter(row)} {' '.join(row)}\n" for row in cells)


WRITERS = [meme, transfac, stamp, encode]


@settings(max_examples=200)
@given(
    st.lists(st.integers(5, 9).flatmap(counts), min_size=1, max_size=3), st.sampled_from(WRITERS), st.data()
)
def test_a_database_is_read_and_no_break_in_it_changes_a_matrix(tmp_path_factory, matrices, writer, data):
    lines = "".join(writer(cells_of(matrix, 1)) for matrix in matrices).split("\n")
    if is_broken := data.draw(st.booleans()):
        lines.insert(data.draw(st.integers(0, len(lines))), data.draw(st.sampled_from(["", "# checked"])))
    found = outcome(tmp_path_factory.getbasetemp(), text := "\n".join(lines))
    if found is not None or not is_broken:
        assert_same(found or [], matrices, text)


@settings(max_examples=300)
@given(st.integers(2, 7).flatmap(counts), layouts(), st.data())
def test_a_damaged_position_is_never_dropped_or_read(tmp_path_factory, matrix, layout, data):
    writer = data.draw(st.sampled_from([*WRITERS, None, None, None]))
    cells = cells_of(matrix, 1 if writer in (meme, encode) else None)
    position, mark = data.draw(st.integers(0, len(cells) - 1)), data.draw(st.sampled_from(MARKS))
    for base in data.draw(st.sampled_from([[0], [1], [3], range(4)])):
        cells[position][base] = mark
    text = writer(cells) if writer else layout["title"].format(1) + "\n".join(table_lines(cells, layout))
    if not writer:
        text += data.draw(st.sampled_from(["", "\n>next\n7 1 1 1\n1 7 1 1\n"]))
    assert outcome(tmp_path_factory.getbasetemp(), text) is None, text
