import json
import time
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmlib import read_motifs

PWM = [[0.97, 0.01, 0.01, 0.01], [0, 0.5, 0.25, 0.25], [0.1, 0.2, 0.3, 0.4]]
ROWS = ".97 .01 .01 .01\n0 .5 .25 .25\n.1 .2 .3 .4\n"
TGCA = "1 1 1 97\n25 25 50 0\n40 30 20 10\n"
JASPAR = ">m1 Fox\nA [ 97 0 10 ]\nC [ 1 50 20 ]\nG [ 1 25 30 ]\nT [ 1 25 40 ]\n"
BY_BASE = JASPAR.partition("\n")[2]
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
    "homer with spaces": (f">ACT\tFox A1 (bZIP)\t6.1\t-30\n{ROWS}", "Fox A1 (bZIP)", None),
    "bare name": (f"Fox_f1\n{ROWS}", "Fox_f1", None),
    "uniprobe": ("Fox\nA: .97 0 .1\nC: .01 .5 .2\nG: .01 .25 .3\nT: .01 .25 .4\n", "Fox", None),
    "cis-bp": (
        "TF\tT1\nTF Name\tFox A\nMotif\tM1\nPos\tA\tC\tG\tT\n1 97 1 1 1\n2 0 2 1 1\n3 1 2 3 4\n\n",
        "M1 Fox A",
        None,
    ),
    "pandas": ("0,1,2,3\n" + ROWS.replace(" ", ","), "motif", None),
    "numbered columns": ("0 1 2\nA: 97 0 10\nC: 1 50 20\nG: 1 25 30\nT: 1 25 40\n", "motif", None),
    "numpy index": ("0.0e+00 97 1 1 1\n1.0e+00 0 2 1 1\n2.0e+00 1 2 3 4\n", "motif", None),
    "excel": ("sep=,\n0,1,2,3\n,,,\n" + ROWS.replace(" ", ","), "motif", None),
    "r": ('"","V1","V2","V3","V4"\n"1",97,1,1,1\n"2",0,2,1,1\n"3",1,2,3,4\n', "motif", None),
    "numpy header": ("# T G C A\n1 1 1 97\n25 25 50 0\n40 30 20 10\n", "motif", None),
    "order with prefixes": ("# pT pG pC pA\n1 1 1 97\n25 25 50 0\n40 30 20 10\n", "motif", None),
    "labels with a unit": (
        "T (count),G (count),C (count),A (count)\n" + TGCA.replace(" ", ","),
        "motif",
        None,
    ),
    "labels of two words": (f"base T base G base C base A\n{TGCA}", "motif", None),
    "labels with prefixes": (f"pT pG pC pA\n{TGCA}", "motif", None),
    "labels with U": (f"T (U)\tG\tC\tA\n{TGCA}", "motif", None),
    "numpy header of names": (f"# Thymine Guanine Cytosine Adenine\n{TGCA}", "motif", None),
    "numpy header with suffixes": (f"# T_count G_count C_count A_count\n{TGCA}", "motif", None),
    "a background is no order": (f"# A 0.25 T 0.25 G 0.25 C 0.25\n{ROWS}", "motif", None),
    "r with a column of positions": (
        '"","TF","pos","T","G","C","A"\n"1","x",0,1,1,1,97\n"2","x",1,1,1,2,0\n"3","x",2,4,3,2,1\n',
        "motif",
        None,
    ),
    "stamp": ("DE\tm1\tFox\nP0 A C G T\n1 97 1 1 1\n2 0 2 1 1\n3 1 2 3 4\nXX\n", "m1 Fox", None),
    "rsat": (">m\n" + BY_BASE.replace("[", "|").replace("]", "") + "//\n", "m", None),
    "two tabs between cells": (BY_BASE.replace(" ", "\t\t").replace("[\t\t", ""), "motif", None),
    "a consensus is no order": (f">TGCA\n{ROWS}", "TGCA", None),
    "more columns": ("A C G T total\n97 1 1 1 100\n0 2 1 1 4\n1 2 3 4 10\n", "motif", None),
    "a break between numbered rows": (">m\n1 97 1 1 1\n\n2 0 2 1 1\n# so\n3 1 2 3 4\n", "m", None),
    "a break between bases": (JASPAR.replace("G [", "\nG ["), "m1 Fox", None),
    "pandas with a named index": ("  A C G T\npos\n0 97 1 1 1\n1 0 2 1 1\n2 1 2 3 4\n", "motif", None),
    "double spaced": (ROWS.replace("\n", "\n\n"), "motif", None),
    "pasted below a title": (">m\n" + ROWS.replace("\n", "\n\n"), "m", None),
    "pasted below a header": ("A C G T\n" + ROWS.replace("\n", "\n\n"), "motif", None),
    "transfac with another table": (TRANSFAC.replace("//", "XL\n00 5\n01 2\nXX\n//"), "m1 Fox", None),
    "meme in capitals": (MEME.replace("letter-probability", "Letter-Probability"), "m1 Fox", 7.5),
    "meme with its alphabet defined": (
        MEME.replace("= ACGT", ' "DNA" DNA-LIKE\nA "Adenine" CC0000 ~ T\nC ~ G\nN = ACGT\nEND ALPHABET'),
        "m1 Fox",
        7.5,
    ),
    "measures of any name": (
        "A C G T H best\n97 1 1 1 .24 A\n0 50 25 25 1.5 C/G\n10 20 30 40 1.85 G/T\n",
        "motif",
        None,
    ),
    "weblogo": (
        "#\t\n#\tT \tG \tC \tA \tEntropy\tLow\tHigh\tWeight\n"
        + "".join(f"{i} {row} .{i}   1.0\n".replace(" ", "\t") for i, row in enumerate(TGCA.splitlines())),
        "motif",
        None,
    ),
    "empty columns": (
        "pos,A,C,G,T,low,high,w\n1,97,1,1,1,, ,1\n2,0,2,1,1,, ,1\n3,1,2,3,4,, ,1\n",
        "motif",
        None,
    ),
    "nor is a background with signs": (f"# A=25% T=25% G=25% C=25%\n{ROWS}", "motif", None),
    "labels with a condition": (f"p(T|x) p(G|x) p(C|x) p(A|x)\n{TGCA}", "motif", None),
    "labels said twice": (f"Thymine (T)\tGuanine (G)\tCytosine (C)\tAdenine (A)\n{TGCA}", "motif", None),
    "a remark of joined labels": (f"#Tcount Gcount Ccount Acount\n{TGCA}", "motif", None),
    "worded labels of rows": ("n_T 1 25 40\nn_A 97 0 10\nn_C 1 50 20\nn_G 1 25 30\n", "motif", None),
    "encode": (">Fox_1 a\nA .97 .01 .01 .01\nY 0 .5 .25 .25\nT .1 .2 .3 .4\n", "Fox_1 a", None),
    "stamp without a header": ("DE\tm1\tFox\n0 97 1 1 1 A\n1 0 2 1 1 C\n2 1 2 3 4 N\nXX\n", "m1 Fox", None),
    "labels with a sign": (f"#T #G #C #A\n{TGCA}", "motif", None),
    "fenced": (f"```csv\n{ROWS}```\n", "motif", None),
    "markdown": (
        "| pos | T | G | C | A |\n|--:|:-:|---|---|---|\n| 1 | 1 | 1 | 1 | 97 |\n|2|1|1|2|0|\n|3|4|3|2|1|\n",
        "motif",
        None,
    ),
    "pandas with both axes named": ("pos 1 2 3\nbase\n" + BY_BASE, "motif", None),
    "ruled": (f"Fox\n===\n+-----+\n| T G C A |\n+=====+\n{TGCA}--  ---\n", "Fox", None),
    "a spacer column": ("pos,,A,C,G,T\n1,,97,1,1,1\n2,,0,2,1,1\n3,,1,2,3,4\n", "motif", None),
    "a break after one position": (">m\n" + ROWS.replace("\n", "\n\n", 1), "m", None),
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
        (MEME.replace("w= 3", "w= 1e999"), "width inf"),
        (MEME.replace(".97", ".57"), "sum to 0.6"),
        (MEME.replace("ACGT", "ACDEFGHIKLMNPQRSTVWY"), "only DNA"),
        (MEME + f"URL x\n{ROWS}", "no letter-probability line above"),
        (MEME.replace(ROWS, f"# T G C A\n{ROWS}"), "line 7: this remark gives another order"),
        (MEME + "MOTIF cut\n", "'cut' has no letter-probability"),
        (TRANSFAC.replace("02\t25 0 25 50 N\n", ""), "count up"),
        ("<MEME><motif", "XML"),
        ("A 0 1.7 2.2\nC 2.5 0 3.1\nG 1.2 1.4 2.8\nT 2.9 2.6 0\n", "energies"),
        ("0 2 2 2\n2 0 2 2\n2 2 2 0\n", "energies"),
        ("0.4 2.3 2.3 2.3\n1.6 0.9 1.6 1.6\n0.1 3.5 3.5 3.5\n", "energies"),
        (ROWS + "#DIV/0! #DIV/0! #DIV/0! #DIV/0!\n", "line 4"),
        (MEME.replace("w= 3", "").replace("0 .5 .25 .25", "NaN NaN NaN NaN"), "line 8"),
        (TRANSFAC.replace("03 40", "XX\n03 40"), "line 8.*no P0"),
        ("1.200 10 10 10\n10 1.200 10 10\n600 10 10 610\n", "line 1: .*1.200 among whole counts"),
        ("7,,1,1,1\n1,6,,2,1\n", "line 1: a cell is empty"),
        (ROWS + "\n" + ROWS, "line 4: this blank line may lie within a matrix or between two"),
        (",A,T,G\n0,1,7,1\n1,1,1,1\n", "line 1: expected numbers or the columns"),
        (",T,A,G,C\n0,70,1,2,\n1,5,60,2,\n2,3,7,1,\n", "line 2: a cell is empty"),
        ("T A G C\n0 70 1 2\n1 5 60 2\n2 3 7 1\n", "only three bases"),
        ("A,,7,1\nC,,1,7\nG,,1,1\nT,,1,1\n", "line 1: a cell is empty"),
        ("| A | 7 | | 1 |\n| C | 1 | | 7 |\n| G | 1 | | 1 |\n| T | 1 | | 1 |\n", "line 1: a cell is empty"),
        (f"ATGC\n{ROWS}", "line 1: .* a consensus or the order"),
        (f"T (n)\tG (no)\tC (n)\tA (n)\n{TGCA}", "line 1: expected numbers or the columns"),
        (MEME.replace("w= 3", "") + f"\n{ROWS}", "line 11: this row follows a break"),
        (">m\nG .97 .01 .01 .01\nY 0 .5 .25 .25\nT .1 .2 .3 .4\n", "a consensus that fits its row"),
        ("A .7 .1 .1 .1\nC .1 .7 .1 .1\nG .1 .1 .7 .1\n", "one row for each of A, C, G and T"),
        (JASPAR.replace("G [", "so on\nG ["), "line 4: 'so on' may lie within"),
        (
            "8.83 0 .21 .42\n8.36 0 .13 1.91\n8.61 0 .06 1.24\n2.19 .23 .16 0\n8.58 .34 0 1.48\n",
            "scores",
        ),
        ("0 1 7 1\n1 1 1 1\n2 7 1 1\n", "only three bases"),
        ("0.36 2.3 2.3 2.3\n2.3 2.3 2.3 0.36\n", "energies"),
        ('"0,5","0,5",0,0\n', "comma"),
        (f"{ROWS}# more\n{ROWS}", "line 4: '# more' may lie within"),
        (f">m\n{ROWS}\n{ROWS}", "line 5: this blank line may lie within"),
        (f">m\n{ROWS}# more\n{ROWS}", "line 5: '# more' may lie within"),
        (f"A C G T\n{ROWS}\n{ROWS}", "line 5: this blank line may lie within"),
        (f"A C G T\n{ROWS}# more\n{ROWS}", "line 5: '# more' may lie within"),
        ("A,C,G,T\n7,1,1,1\n,,,\n1,6,2,1\n", "line 3: this blank line"),  # pandas writes NaN so
        (f"A C G T\nERR ERR ERR ERR\n{ROWS}", "line 2: expected numbers"),
        ("A 1 4 6\nC 5 1 4\nG 3 3 7\nT 6 5 1\n", "energies"),
        ("A 12 40 61\nC 55 9 47\nG 38 33 70\nT 64 52 15\n", "energies"),
        ("1 2 2 19\n25 1 3 2\n2 14 1 3\n", "energies or scores: its positions total from 20 to 31"),
        ("10 20 20 190\n250 10 30 20\n20 140 10 30\n", "energies or scores"),
        ("# binding energies\n30 20 25 25\n20 35 25 24\n", "its heading says 'energies'"),
        (">m log-odds scores\n66 0 2 0\n40 51 9 0\n", "its heading says 'log-odds'"),
        ("# energies, from counts\n0 2.5 1.9 3.1\n2.1 0 1.4 2.6\n", "its heading says 'energies'"),
        ("7 0 0 0\n6 5 0 2\n0 7 0 0\n5 0 6 2\n0 0 7 1\n", "energies or scores"),  # log-odds, shifted
        (f">m consensus C A G T\n{ROWS}", "line 1: .* a consensus or the order"),
        (f"# ATGC\n{ROWS}", "line 1: .* a consensus or the order"),
        (f"{JASPAR}\n{BY_BASE}", "line 6: .* wrapped"),
        (f"  [,1] [,2] [,3]\n{BY_BASE}  [,4] [,5] [,6]\n{BY_BASE}", "line 6: .* wrapped"),  # as R prints
        ("1 7 1 1 1\n2 1 6 2 1\n\n4 7 1 1 1\n5 1 6 2 1\n6 1 1 1 7\n", "line 3: this blank line"),
        ("1 5 5 5\n5 1 5 5\n5 5 5 1\n", "energies"),
        (f">m\n{ROWS}\n# more\n{ROWS}", "line 6: '# more' may lie within"),
        ("A C G T\n7 1 1 1\n1 6 2 1\n8 7 3 2\n", "sum of the others"),
        (f">m\n{ROWS}ERR ERR ERR ERR\n>n\n{ROWS}", "line 5"),
        (ROWS + "A T G C\n", "line 4: .* the order of the bases"),
        (ROWS + "# the order is TGCA\n", "line 4: .* the order of the bases"),
        (f">m\nT G C A\n{TGCA}>n\n{TGCA}", "line 7: these rows need labels"),
        (">m\nA 7 1\nT 1 7\nG 1 1\nC 1 1\n>n\n7 1\n1 7\n1 1\n1 1\n", "line 7: these rows need labels"),
        ("one two three four\n" + ROWS, "line 1: expected numbers or the columns"),
        ("A,C,G,T,motif\n7,1,1,1,m1\n1,7,1,1,m1\n1,1,7,1,m2\n1,1,1,7,m2\n", "the column 'motif'"),
        ("A,C,G,T,pos\n7,1,1,1,2\n1,7,1,1,3\n1,1,7,1,1\n", "the column 'pos'"),
        ("A,C,G,T,m\n70,10,10,10,0\n1,3,6,1,89\n10,10,70,10,0\n", "the column 'm'"),
        ("A:\n7 1 1\nT:\n1 7 1\nG:\n1 1 1\nC:\n1 1 7\n", "line 2: .* stands alone"),
        ("A,9,,,\nC,,9,,\nG,,,9,\nT,,,,9\n", "line 1: a cell is empty"),  # Excel may hide zeros.
        ("9\t\t\t\t9\t\n\t9\t\t\t\t9\n\t\t5\t4\t\t\n\t\t4\t5\t\t\n", "line 1: a cell is empty"),
        (",0,1,2\nA,7,1,\nC,1,7,\nG,1,1,\nT,1,1,\n", "line 2: a cell is empty"),  # pandas writes NaN so
        ("A\t7\t\t1\t1\nC\t1\t\t7\t1\nG\t1\t\t1\t1\nT\t1\t\t1\t7\n", "line 1: a cell is empty"),
        ("A\tC\tG\tT\n7\t1\t1\t1\n\t\t\t\n1\t6\t2\t1\n", "line 3: this blank line"),
        (";1;2\nA;0,7;0,1\nC;0,1;0,7\nG;0,1;0,1\nT;0,1;0,1\n", "line 2: a comma"),
        (f"  1 3 2\n{BY_BASE}", "line 1: expected a header that counts 3 positions"),
        (MEME.replace("MOTIF", "Background letter frequencies\n.3 .2 .5\nMOTIF"), "for each base"),
        ("A 7 1 1 1\nC 1 7 1 1\nG 1 1 7 1\nT 1 1 1 7\n10 10 10 10\n", "line 5: .* stands alone"),
        ("A C G T motif\n" + ROWS.replace("\n", " a\n") + ROWS.replace("\n", " b\n"), "the column 'motif'"),
        ("A C G T construct\n7 1 1 1 wt\n1 7 1 1 wt\n1 1 7 1 mut\n1 1 1 7 mut\n", "the column 'construct'"),
        ("A C G T m_count\n70 10 10 10 0\n1 3 6 1 89.5\n10 10 70 10 0\n", "the column 'm_count'"),
        ("pos,A,C,G,T,x\n1,7,,1,1,2\n2,1,,7,1,3\n", "line 2: a cell is empty"),
        ("Adenine\n7 1 1\nThymine\n1 7 1\nGuanine\n1 1 1\nCytosine\n1 1 7\n", "line 2: .* stands alone"),
        (">A\n7 1 1 1\n>T\n1 6 2 1\n>G\n1 1 1 7\n>C\n1 2 6 1\n", "line 2: .* stands alone"),
        ("A 7 1 1 1\nC 1 7 1 1\nG 1 1 7 1\nT 1 1 1 7\n\n10 10 10 10\n", "line 6: .* stands alone"),
        *[
            (f"{line}\n{TGCA}", "line 1: .* the order of the bases")
            for line in (
                "# T=0 G=1 C=2 A=3",
                "# in TGCA order",
                "# bases: TGCA",
                "# columns: TGCA",
                "# columns are T, G, C and A",
                "# (T/G/C/A)",
                "# N T G C A",
                ">m T G C A",
                ">T/G/C/A",
            )
        ],
        ("A C G T H\n7 1 1 1 .5\n1 NaN 1 1 .7\n", "line 3: motif 'motif' has the entry"),
        (f"A C G T\n{ROWS}-- -- -- --\n", "line 5"),  # as numpy prints masked entries
        ("DE a\n0 7 1 1 1\nXX\nDE b\nT G C A\n0 1 1 1 7\nXX\n", "line 6: .* no P0"),
        (f">m\n{ROWS}# background\n.3 .2 .2 .3\n", "line 5: '# background' may lie within"),
        (f"# background\n.3 .2 .2 .3\n\n{ROWS}", "line 3: this blank line may lie within"),
        ("# one\nC 0 1 0 0\nG 0 0 1 0\n# two\nA 1 0 0 0\nC 0 1 0 0\nT 0 0 0 1\n", "line 2: expected one row"),
        (f"0,1,2,3\n# order: TGCA\n{TGCA}", "line 2: .* the order of the bases"),
        (json.dumps(PWM, indent=1), "line 3: .* stands alone"),
        ("A;1\xa0200;0\nC;0;1\xa0200\nG;1\xa0000;0\nT;0;1\xa0000\n", "line 1: .* a space inside a number"),
        ("1 2 3 4\n7 1 1 1\n1 6 2 1\n", "either way"),
        ("7 1 1 1\n1 6 2 1\n1 1 1 7\n1 1 7 1\n10 9 11 10\n", "sum of the others"),
        (MEME.replace("= ACGT", ' "methyl"\nC ~ G\nm ~ n\nEND ALPHABET'), "alphabet is 'CGmn'"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=f"motif.txt: .*{cause}"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        f"# one\n{ROWS}\n# two\n{ROWS}",
        f"one\n# flank length=6\n{ROWS}\ntwo\n{ROWS}",
        f"one\n{ROWS}two\n{ROWS}",
        "".join(f"DE {name}\n0 97 1 1 1 A\n1 0 2 1 1 C\n2 1 2 3 4 N\nXX\n" for name in ("one", "two")),
        "".join(f"NA  {name}\n{TRANSFAC[TRANSFAC.index('P0') : -3]}" for name in ("one", "two")),
        f"MOTIF one\nletter-probability\n{ROWS}\nBL   MOTIF two width=3\nletter-probability\n{ROWS}",
    ],
)
def test_each_of_several_matrices_has_its_own_name(tmp_path, text):
    motifs = read(tmp_path, text)
    assert [motif.name for motif in motifs] == ["one", "two"]
    np.testing.assert_allclose([motif.pwm for motif in motifs], [PWM, PWM])


@pytest.mark.parametrize(
    ("text", "consensus"),
    [
        ("01 70 10 10 10\n02 10 60 20 10\n03 5 5 10 80\n04 10 10 70 10\n", "ACTG"),
        ("A 80 2 900\nC 0 70 0\nG 9 30 5\nT 3 1 40\n", "ACA"),  # Real counts have unequal totals.
        ("30 20 25 25\n20 35 25 20\n", "AC"),  # Weak counts have equal ones.
        (">m w=6\n" + f"{ROWS}\n{ROWS}", "ACTACT"),
        (">ACTACT\tm\t6.1\n" + f"{ROWS}\n{ROWS}", "ACTACT"),
        ("17 0 0 0\n1 16 0 0\n0 0 15 2\n0 0 0 9\n0 0 0 17\n", "ACGTT"),  # Sites overhang.
        ("# counts\n1 2 2 19\n25 1 3 2\n2 14 1 3\n", "TAC"),
        (f"# from binding energies\n{ROWS}", "ACT"),
        ("6 1 2 1\n1 7 1 1\n2 1 1 6\n1 1 7 1\n1 6 1 1\n", "ACTGC"),  # One site has an N.
        ("8 0 0 0\n0 9 0 0\n0 0 10 0\n1 0 0 9\n0 7 0 0\n5 0 1 0\n", "ACGTCA"),
        ("7.25 .25 .25 .25\n.25 9.25 .25 .25\n.25 .25 9.25 .25\n", "ACG"),  # with pseudocounts
        (".9 0 0 0\n0 .9 0 .1\n.1 0 .9 0\n.4 .3 .2 .2\n0 0 0 1\n", "ACGAT"),
        (">Hoxd9_high_scores\n" + "80 0 9 3\n2 70 30 1\n900 0 5 40\n", "ACA"),
        ("0 16.67 16.67 66.67\n66.67 0 16.67 16.67\n", "TA"),
        ("0 0 0 99\n50 25 25 0\n0 100 0 0\n13 0 88 0\n0 0 100 0\n", "TACGG"),  # rounded percentages
        ("66.667 33.333 0 0\n0 0 100 0\n", "AG"),
        ("# T G C A\n1 1 1 7\n1 1 7 1\n1 1 7 1\n7 1 1 1\n", "ACCT"),
        ("# T G C A\n1 1 7\n1 1 1\n1 7 1\n7 1 1\n", "ACT"),
        ("7 1 1 0 1 A\n1 7 1 0 1 T\n1 1 1 9 1 G\n1 1 7 1 7 C\n", "ATCGC"),  # labels at the right
        ("\tA\tA\tA\tC\tT\tG\nA 7 7 7 1 1 1\nC 1 1 1 7 1 1\nG 1 1 1 1 1 7\nT 1 1 1 1 7 1\n", "AAACTG"),
    ],
)
def test_a_table_that_only_looks_doubtful_is_read(tmp_path, text, consensus):
    assert read(tmp_path, text)[0].consensus == consensus


@pytest.mark.parametrize(
    "title",
    [
        "CRP top scores",
        "CcpA energy metabolism regulator",
        "m log-odds threshold 6.2",
        "m [A/T][C/G]T",
        "m (A/G)(C/T) half site",
        "m bound at T-G-C-A",
        "m consensus A C T G N C",
        "SNPs A>G, C>T",
        "A/T, G/C rich",
    ],
)
def test_the_words_of_a_title_leave_plain_counts_as_they_are(tmp_path, title):
    (motif,) = read(tmp_path, f">{title}\n97 1 1 1\n0 50 25 25\n10 20 30 40\n")
    np.testing.assert_allclose(motif.pwm, PWM)


SEEDED = "A 34 25 239 4\nC 75 10 0 239\nG 109 86 5 0\nT 239 239 0 0\n"  # as SELEX gives, and as log-odds do


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.pfm", SEEDED),
        ("my_counts.txt", SEEDED),
        ("pfm_vertebrates.txt", f">MA0001.1 m\n{SEEDED}"),
        ("m.txt", f">m, counts\n{SEEDED}"),
        ("m.txt", "".join(f"{row[0]} [{row[1:]} ]\n" for row in SEEDED.splitlines())),
        ("m.txt", "ID m\nP0 A C G T\n1 34 75 109 239\n2 25 10 86 239\n3 239 0 5 0\n4 4 239 0 0\n//\n"),
    ],
)
def test_what_may_be_counts_or_log_odds_is_read_if_it_is_filed_as_counts(tmp_path, name, text):
    with pytest.raises(ValueError, match=r"shifted log-odds would give it.*write 'counts'"):
        read(tmp_path, SEEDED)
    (tmp_path / name).write_text(text)
    assert read_motifs(tmp_path / name)[0].consensus == "TTAC"


@pytest.mark.parametrize("name", ["MA0001.1.txt", "logodds_from_counts.txt", "m.pfm.scores"])
def test_neither_an_accession_nor_a_name_of_scores_vouches_for_counts(tmp_path, name):
    (tmp_path / name).write_text(f">MA0001.1 m\n{SEEDED}")
    with pytest.raises(ValueError, match="shifted log-odds would give it"):
        read_motifs(tmp_path / name)


def test_log_odds_cut_off_at_zero_are_not_counts(tmp_path):
    with pytest.raises(ValueError, match="looks like energies or scores"):
        read(tmp_path, "1.96 0 0 0\n0 1.96 0 0\n0 0 1.95 0\n1.2 0 0.3 0\n0 0 0 1.96\n")


def test_a_titled_column_is_a_motif_of_one_position(tmp_path):
    assert [motif.consensus for motif in read(tmp_path, f">m\n1\n7\n1\n1\n>n\n{ROWS}")] == ["C", "ACT"]


def test_a_blank_line_parts_rows_that_cannot_be_one_matrix(tmp_path):
    motifs = read(tmp_path, "7 1 1 1\n1 6 2 1\n1 1 1 7\n\n10 70 10 10\n10 10 70 10\n")
    assert [motif.consensus for motif in motifs] == ["ACT", "CG"]


def test_a_motif_with_an_empty_position_is_skipped_and_named(tmp_path):
    hollow = TRANSFAC.replace("Fox", "Hollow").replace("25 0 25 50", "0 0 0 0")
    with pytest.warns(UserWarning, match="position 2 of motif 'm1 Hollow'"):
        assert [motif.name for motif in read(tmp_path, TRANSFAC + hollow + TRANSFAC)] == ["m1 Fox"] * 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("record", "name"),
    [
        ("DE about\n{}NA {}\n", "{}"),
        ("ID {1}\n{0}DE about\n", "{}"),
        ("AC m\nDE about\n{}NA {}\nDE more\n//\n", "m {}"),
        ("DE a database\n//\nDE {1}\nDE more\n{0}//\n", "{}"),
    ],
)
def test_a_description_moves_no_name(tmp_path, record, name):
    text = "".join(record.format(TRANSFAC[TRANSFAC.index("P0") : -3], each) for each in ("one", "two"))
    assert [motif.name for motif in read(tmp_path, text)] == [name.format("one"), name.format("two")]


def test_a_record_without_a_matrix_is_skipped_and_named(tmp_path):
    with pytest.warns(UserWarning, match="motif 'm0' has no matrix"):
        assert [motif.name for motif in read(tmp_path, "AC m0\nXX\n//\n" + TRANSFAC)] == ["m1 Fox"]


@pytest.mark.parametrize(
    ("text", "both_strands"),
    [
        (
            MEME.replace("MOTIF", "strands: + -\nBackground letter frequencies\nA .4 C .1\nG .2 T .3\nMOTIF"),
            True,
        ),
        (
            MEME.replace("MOTIF", "strands: +\nBackground letter frequencies\nA .4 C .1 G .2 T .3\nMOTIF"),
            False,
        ),
        (MEME.replace("MOTIF", "strands: +\nBackground frequencies A=.4, C=.1, G=.2, T=.3\nMOTIF"), False),
        *[
            (MEME.replace("MOTIF", f"Background letter frequencies{stated}\nMOTIF"), None)
            for stated in (
                ":\n.4 .1 .2 .3",
                "\nT G C A\n.3 .2 .1 4e-1",
                " (from\na 0-order model):\n'A': .4, 'C': .1, 'G': .2, 'T': .3 (a 1 Mb sample)",
            )
        ],
        (MEME.replace("ACGT", "ACGU\nBackground letter frequencies\nA .4 C .1 G .2 U .3"), False),
        (
            FILES["dreme xml"][0].replace(
                "<motif",
                '<model><strands>none</strands><background A=".4" C=".1" G=".2" T=".3"/></model><motif',
            ),
            False,
        ),
    ],
)
def test_the_strands_and_the_background_are_kept(tmp_path, text, both_strands):
    (motif,) = read(tmp_path, text)
    assert motif.both_strands is both_strands and motif.background == pytest.approx([0.4, 0.1, 0.2, 0.3])


@pytest.mark.parametrize(
    "text",
    [
        ">m\n" + "A .7 .1 .1 .1\n" * 20_000,
        "A C G T\n" + "1 5 3\n2 2 2\n\n" * 10_000,
        ">ACT Fox" + "," * 100_000 + f"\n{ROWS}",
    ],
    ids=["rows that begin with a base", "many breaks", "a padded title"],
)
def test_no_line_is_gone_over_once_for_each_other(tmp_path, text):
    start = time.process_time()
    with suppress(ValueError):
        read(tmp_path, text)
    assert time.process_time() - start < 5  # It takes about a fiftieth of that.


def test_a_name_stays_text_in_html(tmp_path):
    assert "&lt;b&gt;x" in read(tmp_path, JASPAR.replace("m1", "<b>x</b>"))[0]._repr_html_()


SPLICES = st.sampled_from(["", "\n", ">", '"', "P0", "MOTIF", "//", "-1", "1e999", "A", ",", "0 0 0 0"])


@pytest.mark.filterwarnings("ignore:.*skipped")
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
