import csv
import io
import json
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from luffa import Variant
from luffa.lab import files, plots, progress
from luffa.lab.results import Evidence, Result
from luffa.lab.statistics import interval, same_share_p_value
from luffa.lab.tables import Table


@dataclass(frozen=True, kw_only=True)
class Named(Result):
    name: str


def test_text_stays_text():
    table = Table("<b>&", ["\\input{x}", "n"], [["=1+1", -3], ["<script>", "-0.5"]], "100%")
    assert "<script>" not in table.to_html()
    assert "&lt;b&gt;&amp;" in table.to_html()
    assert r"\textbackslash{}input\{x\}" in table.to_latex()
    assert list(csv.reader(io.StringIO(table.to_csv())))[1:] == [["'=1+1", "-3"], ["<script>", "-0.5"]]


@pytest.mark.parametrize("suffix", [".json", ".csv", ".tex", ".html", ".txt"])
def test_results_save_in_each_format(tmp_path, suffix):
    Named(name="marker", evidence=Evidence.FOUND).save(tmp_path / f"result{suffix}")
    assert ["marker" in path.read_text() for path in tmp_path.iterdir()] == [True]


def test_json_carries_the_format_and_a_variant_that_reads_back():
    form = json.loads(Named(name="x", evidence=Evidence.FOUND, variant=Variant(1, 3), seed=2).to_json())
    assert (form["format"], form["evidence"], form["seed"]) == (1, "found", 2)
    assert Variant(**form["variant"]) == Variant(1, 3)


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "result").write_text("old")
    monkeypatch.setattr(files.os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        files.write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_however_it_was_saved(encoding, newline):
    assert files.decode_text(f"Boîte{newline}1 2".encode(encoding)) == "Boîte\n1 2"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" " * (2**20 + 1), "limit of 1 MiB"), (b"PK\3\4\0\0\0\0" * 9, "not a text")],
    ids=["large", "binary"],
)
def test_unreadable_files_are_refused(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        files.read_text(tmp_path / "file")


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_plots_save_in_each_format(tmp_path, suffix, start):
    with plots.axes() as ax:
        plots.save(ax, tmp_path / f"plot.{suffix}")
    assert (tmp_path / f"plot.{suffix}").read_bytes().startswith(start)


def test_long_work_announces_its_estimate_once(monkeypatch, capsys):
    clock = iter(range(0, 1000, 2))
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    assert list(progress.track(range(100), "counting")) == list(range(100))
    assert capsys.readouterr().err.count("counting: expected to take about 3.3 min") == 1


@given(st.integers(0, 100), st.integers(0, 60))
def test_statistics_agree_with_scipy(a, b):
    assert interval(a, 100) == pytest.approx(stats.binomtest(a, 100).proportion_ci(), abs=1e-9)
    assert same_share_p_value(a, 100, b, 60) == pytest.approx(stats.fisher_exact([[a, 100 - a], [b, 60 - b]]).pvalue)


def test_a_replaced_file_keeps_its_mode(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    files.write_atomically(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("command", [("sbox", "-"), ("trails", "check", "-")])
def test_standard_input_that_is_closed_or_not_text_is_named(cli, monkeypatch, command):
    for stream, cause in ((None, "closed"), (io.TextIOWrapper(io.BytesIO(bytes(9))), "not a text")):
        monkeypatch.setattr("sys.stdin", stream)
        cli(*command).assert_refused(f"standard input is {cause}")


def test_symbols_and_large_numbers_print_as_themselves():
    table = Table("", (), [("τ⁴", 9999.7)])
    assert r"$\tau$$^{4}$ & 10000" in table.to_latex()
