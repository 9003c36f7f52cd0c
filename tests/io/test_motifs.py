import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmlib import read_motifs

PWM = [[0.97, 0.01, 0.01, 0.01], [0, 0.5, 0.25, 0.25], [0.1, 0.2, 0.3, 0.4]]
ROWS = ".97 .01 .01 .01\n0 .5 .25 .25\n.1 .2 .3 .4\n"
JASPAR = ">m1 Fox\nA [ 97 0 10 ]\nC [ 1 50 20 ]\nG [ 1 25 30 ]\nT [ 1 25 40 ]\n"
MEME = f"MEME version 4\n\nALPHABET= ACGT\n\nMOTIF m1 Fox\nletter-probability matrix: alength= 4 w= 3 nsites= 7.5\n{ROWS}"  # noqa: E501
TRANSFAC = "AC m1\nXX\nID  Fox\nP0  T A  G C\n01 1 97 1 1 A\n02\t25 0 25 50 N\n03 40 10 30 20 N\nXX\n//\n"
POSITIONS = "".join('<pos i="1" A="{}" C="{}" G="{}" T="{}"/>'.format(*row) for row in PWM)
ARRAYS = "".join(
    "<alphabet_array>"
    + "".join(f'<value letter_id="letter_{base}">{x}</value>' for base, x in zip("ACGT", row, strict=True))
    + "</alphabet_array>"
    for row in PWM
)
FILES = {
    "jaspar": (JASPAR, "m1 Fox", None),
    "jaspar as csv": (">m1 Fox,,,\nT,1,25,40\nA,97,0,10\nC,1,50,20\nG,1,25,30\n,,,\n", "m1 Fox", None),
    "bare": ("97 0 10\n1 50 20\n1 25 30\n1 25 40\n", "motif", None),
    "homer": (f"# a remark\n>ACT\tFox(bZIP)\t6.1\t-30\n{ROWS}", "Fox(bZIP)", None),
    "spreadsheet": ('"Pos";"A";"C";"G";"T"\n1;97;1;1;1\n2;0;2;1;1\n3;1;2;3;4\n;;;;\n', "motif", None),
    "transfac": (TRANSFAC, "m1 Fox", None),
    "meme": (MEME, "m1 Fox", 7.5),
    "meme without nsites": (f"MOTIF =1+1\nletter-probability matrix:\n{ROWS}URL none\n", "=1+1", None),
    "meme full text": (
        "MOTIF  1 MEME\twidth =  3  sites = 9\nBL   MOTIF 1 width=3\nlog-odds matrix: alength= 4 w= 3\n"
        f" -5 1 1 1\n----\nletter-probability matrix: alength= 4 w= 3 nsites= 9 E= 1e-3\n{ROWS}----\n1 x\n",
        "1 MEME",
        9,
    ),
    "dreme text": (
        f"MEME version 5\nMOTIF ACT DREME-1\n\n# BEST ACT\nletter-probability matrix: nsites= 4\n{ROWS}",
        "ACT DREME-1",
        4,
    ),
    "dreme xml": (
        f'<dreme><motif id="m01" seq="ACT" length="3" nsites="4">{POSITIONS}</motif></dreme>',
        "ACT",
        4,
    ),
    "meme xml": (
        '<?xml version="1.0"?><MEME><motif name="ACT" width="3" sites="5"><probabilities><alphabet_matrix>'
        f"{ARRAYS}</alphabet_matrix></probabilities></motif></MEME>",
        "ACT",
        5,
    ),
}


def read(folder, text):
    path = folder / "motif.txt"
    path.write_bytes(text.encode())
    return read_motifs(path)


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_matrix(tmp_path, kind, windows):
    text, name, n_sites = FILES[kind]
    (motif,) = read(tmp_path, "\ufeff" + text.replace("\n", " \r\n") if windows else text)
    assert (motif.name, motif.n_sites) == (name, n_sites)
    np.testing.assert_allclose(motif.pwm, PWM, atol=1e-15)


@pytest.mark.parametrize("text", [JASPAR, MEME, TRANSFAC, TRANSFAC.replace("//", "")])
def test_repeated_names_are_all_kept(tmp_path, text):
    assert [motif.name for motif in read(tmp_path, text * 3)] == ["m1 Fox"] * 3


@pytest.mark.parametrize(
    ("text", "consensus"),
    [
        ("9 8 0 0\n1 1 0 9\n0 1 1 1\n0 0 9 0\n", "AATC"),
        ("9 1 0 0\n8 1 1 0\n0 0 1 9\n0 9 1 0\n", "AATC"),
        (">CGTA\tname\t3.2\n0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0\n", "CGTA"),
    ],
)
def test_a_square_matrix_is_oriented_by_its_totals_or_header(tmp_path, text, consensus):
    assert read(tmp_path, text)[0].consensus == consensus


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0\n", "either way"),
        ("0,5;0,5;0;0\n" * 4, "comma"),
        (JASPAR.replace("97", "-2"), "log-odds"),
        (JASPAR.replace("97", "nan"), "not a finite number"),
        (JASPAR.replace("97", "n/a"), "line 2"),
        (JASPAR.replace(" 40", ""), "line 5: expected 3 numbers"),
        (JASPAR[: JASPAR.index("T [")], "each of A, C, G and T"),
        (">m\n" + JASPAR, "no matrix"),
        (">m\n0 0 0 0\n1 1 1 1\n", "position 1 .* zeros"),
        (">peak\nACGTACGTAC\n", "sequence"),
        (MEME.replace("w= 3", "w= 4"), "width 4, but has 3"),
        (MEME.replace(".97", ".57"), "sum to 0.6"),
        (MEME.replace("ACGT", "ACDEFGHIKLMNPQRSTVWY"), "only DNA"),
        (MEME + "MOTIF cut\n", "'cut' has no letter-probability"),
        (TRANSFAC.replace("02\t25 0 25 50 N\n", ""), "count up"),
        ("<MEME><motif", "XML"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=f"motif.txt: .*{cause}"):
        read(tmp_path, text)


def test_a_name_stays_text_in_html(tmp_path):
    assert "&lt;b&gt;x" in read(tmp_path, JASPAR.replace("m1", "<b>x</b>"))[0]._repr_html_()


SPLICES = st.sampled_from(["", "\n", ">", '"', "P0", "MOTIF", "//", "-1", "1e999", "A", ",", "0 0 0 0"])


@settings(max_examples=400)
@given(
    st.sampled_from([text for text, _, _ in FILES.values()]),
    st.lists(st.tuples(st.integers(0, 300), st.integers(0, 12), SPLICES | st.text(max_size=4)), max_size=4),
)
def test_any_damage_gives_motifs_or_a_clear_error(tmp_path_factory, text, edits):
    for place, removed, inserted in edits:
        place %= len(text) + 1
        text = text[:place] + inserted + text[place + removed :]
    try:
        motifs = read(tmp_path_factory.getbasetemp(), text)
    except ValueError as error:
        assert "motif.txt: " in str(error)
    else:
        assert all((motif.pwm >= 0).all() and np.allclose(motif.pwm.sum(axis=1), 1) for motif in motifs)
        assert motifs
