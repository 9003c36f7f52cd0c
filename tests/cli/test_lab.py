import jupytext

from hmmlib.cli import main
from hmmlib.derivation.course import course_folder, find_notebooks


def lab(folder, *options):
    return main(["lab", str(folder), "--copy-only", *options])


def test_it_never_touches_a_changed_pair(tmp_path, capsys):
    assert lab(tmp_path) == 0
    assert len(list(tmp_path.glob("*.ipynb"))) == len(find_notebooks())
    (tmp_path / "02_hard_rods.ipynb").write_text("my work")
    for name in ("02_hard_rods.py", "01_primer.py"):
        (tmp_path / name).unlink()
    assert lab(tmp_path) == 0
    assert (tmp_path / "02_hard_rods.ipynb").read_text() == "my work"
    assert not (tmp_path / "02_hard_rods.py").exists() and (tmp_path / "01_primer.py").exists()
    assert "Kept your 02_hard_rods" in capsys.readouterr().out


def test_the_student_copy_has_everything_but_the_solutions(tmp_path):
    assert lab(tmp_path) == lab(tmp_path, "--student") == 0
    for source in find_notebooks():
        cells = jupytext.read(source).cells
        wanted = [cell.source for cell in cells if "solution" not in cell.metadata.get("tags", [])]
        assert len(wanted) < len(cells)
        for suffix in (".py", ".ipynb"):
            assert [cell.source for cell in jupytext.read(tmp_path / (source.stem + suffix)).cells] == wanted


def test_the_originals_keep_their_solutions(capsys):
    assert lab(course_folder(), "--student") == 2
    assert "originals" in capsys.readouterr().err
