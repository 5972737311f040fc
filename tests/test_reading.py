"""Every format, as people save it, gives the clean corpus or a message that names the fault."""

import base64
import csv
import gzip
import io
import json
import lzma
import ntpath
import os
import subprocess
import sys
import zipfile
from datetime import date, datetime
from pathlib import PureWindowsPath
from types import SimpleNamespace

import docx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.io import mmwrite
from scipy.sparse import coo_array
from xopen import xopen

from momlit.corpus import reading
from momlit.corpus.reading import read_batches, read_corpus, read_whole
from momlit.files import sources, streams
from momlit.files.atomic import scratch_folder
from momlit.files.sources import Layout, open_source
from momlit.files.spreadsheets import write_workbook

IDS = ["007", "008", "009", "010"]
TEXTS = [
    "The oven is slow, and the timer is broken",
    'Crème brûlée at the café; "never again"\nthey said',
    "",
    "Quick delivery and a fine oven for bread",
]
REGIONS = ["north", "south", "north", "east"]
ROWS = [["id", "region", "text"], *map(list, zip(IDS, REGIONS, TEXTS, strict=True))]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
quick = settings(
    max_examples=60,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def table_of(path, **layout):
    with open_source(path, Layout(**layout)) as source:
        return [row for _, table in source.tables() for row in table.to_pylist()]


def assert_clean(corpus):
    assert (corpus.ids, corpus.texts) == (IDS, TEXTS)
    assert corpus.metadata["region"].to_pylist() == REGIONS


CLEAN = as_csv(ROWS)
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
FRAME = pd.DataFrame(RECORDS)
SAVED = {
    "plain.csv": CLEAN,
    "CAPITALS.CSV": CLEAN,
    "semicolons.csv": as_csv(ROWS, delimiter=";"),
    "tabs.tsv": as_csv(ROWS, delimiter="\t"),
    "bars.csv": as_csv(ROWS, delimiter="|"),
    "unicode text.txt": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "mark.csv": CLEAN.encode("utf-8-sig"),
    "big-endian.csv": CLEAN.encode("utf-16-be"),
    "windows.csv": CLEAN.encode("cp1252"),
    "mac.csv": CLEAN.replace("\r\n", "\r"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "hint.csv": "sep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "titles.csv": "Feedback\n# Exported: today, by us\n\n" + CLEAN,
    "padded title.csv": as_csv([["Spring survey", "", ""], ["", "", ""], *ROWS], delimiter=";"),
    "groups.csv": as_csv([["Who", "", "What"], *ROWS]),
    "blank rows.csv": as_csv([*ROWS[:2], [], ["", "", ""], [" "], *ROWS[2:], [], []]),
    "empty columns.csv": as_csv([["", *row, ""] for row in ROWS]),
    "fenced.csv": f"```csv\n{CLEAN}```\n",
    "details.csv": as_csv([["Survey", "Spring"], ["ID", "4711"], [], *ROWS]),
    "pasted.csv": as_csv(ROWS[:3]).encode("utf-8-sig")
    + as_csv([ROWS[0], *ROWS[3:]]).encode("utf-8-sig"),
    "tabs.xls": as_csv(ROWS, delimiter="\t"),
    "unpacked.csv.gz": CLEAN,
    "nested.json": json.dumps({"message": "All is well", "response": {"n": 4, "docs": RECORDS}}),
    "bytes.parquet": FRAME.map(str.encode).to_parquet(),
    "spaced names.csv": as_csv([["ID ", "region", " Text"], *ROWS[1:]]),
    "no suffix": CLEAN,
    "lines.jsonl": JSON_LINES,
    "lines.json": "\n" + JSON_LINES.replace("\n", "\r\n\n"),
    "lines.jsonl.gz": gzip.compress(JSON_LINES.encode("utf-16")),
    "list.jsonl": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"tags": ["a"], "page": 1, "results": RECORDS}),
    "keyed.json": json.dumps(
        {r["id"]: {"region": r["region"], "text": r["text"]} for r in RECORDS}
    ),
    "pandas.json": FRAME.to_json(),
    "pandas split.json": FRAME.to_json(orient="split"),
    "table.parquet": FRAME.to_parquet(),
    "table.parquet.gz": gzip.compress(FRAME.to_parquet()),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_corpus(tmp_path, name):
    assert_clean(read_corpus(write(tmp_path / name, SAVED[name])))


@pytest.mark.parametrize("name", ["semicolons.csv", "lines.jsonl.gz", "table.parquet"])
def test_standard_input_needs_no_format(tmp_path, monkeypatch, name):
    with write(tmp_path / "content", SAVED[name]).open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert_clean(read_corpus("-"))


@pytest.mark.parametrize("frame", [FRAME, pl.DataFrame(RECORDS)])
def test_frames(frame):
    assert_clean(read_corpus(frame))


def test_the_fullest_sheet_is_read_unless_one_is_named(tmp_path):
    notes, other = [], [["text"], ["About this export"]]
    path = workbook(tmp_path / "a.xlsx", Notes=other, Data=[["Survey"], [], *ROWS])
    assert_clean(read_corpus(path, note=notes.append))
    assert "'Data'" in notes[0] and "Row 3" in notes[1]
    assert read_corpus(path, sheet="Notes").texts == ["About this export"]
    with pytest.raises(ValueError, match="Notes.*Data"):
        read_corpus(path, sheet="Answers")


def test_sheets_with_one_header_are_one_table(tmp_path):
    header, first, *rest = ROWS
    loud = [name.upper() for name in header]
    sheets = {"Notes": [["Survey"]], "May": [["Survey"], header, first], "June": [loud, *rest]}
    corpus = read_corpus(workbook(tmp_path / "a.xlsx", **sheets))
    assert_clean(corpus)
    assert corpus.metadata["sheet"].to_pylist() == ["May"] + ["June"] * len(rest)


def test_linked_folders_are_read_once(tmp_path):
    for name in "here", "elsewhere":
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(f"A text from {name}")
    (tmp_path / "here" / "more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "here" / "again").symlink_to(tmp_path / "here")
    assert read_corpus(tmp_path / "here").ids == ["a.txt", "more/a.txt"]


def test_a_sheet_of_figures_is_not_the_fullest(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Figures=[[1.2345] * 9] * 99, Data=ROWS)
    assert_clean(read_corpus(path))
    assert_clean(read_corpus(path, sheet="data"))


def test_zstandard(tmp_path):
    with xopen(tmp_path / "a.jsonl.zst", "wt", threads=0) as stream:
        stream.write(JSON_LINES)
    assert_clean(read_corpus(tmp_path / "a.jsonl.zst"))
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0size" + (tmp_path / "a.jsonl.zst").read_bytes()
    assert_clean(read_corpus(write(tmp_path / "b.jsonl.zst", skippable)))


@pytest.mark.parametrize("text", ["café", "Müller", "señor año", "São João não", "x ~{ab~} y"])
def test_one_odd_word_in_a_windows_file(tmp_path, text):
    rows = [["id", "text"], *enumerate(["The oven is slow\\n\\n  -- Bo"] * 50 + [text])]
    assert table_of(write(tmp_path / "a.csv", as_csv(rows).encode("cp1252")))[-1]["text"] == text


def test_a_named_encoding_still_drops_the_byte_order_mark(tmp_path):
    assert_clean(read_corpus(write(tmp_path / "a.csv", SAVED["mark.csv"]), encoding="UTF8"))


def test_a_mail_is_its_subject_and_its_body(tmp_path):
    head = "From: bo@example.org\nSubject: Oven\nContent-Transfer-Encoding: base64\n"
    write(tmp_path / "a.eml", head + "\nc2xvdyBjYWbDqQ==\n")
    assert read_corpus(tmp_path).texts == ["Oven\n\nslow café"]


@pytest.mark.parametrize(("key", "named"), [("text", None), ("body", None), ("story", "story")])
def test_a_folder_with_one_record_in_each_json_file(tmp_path, key, named):
    for number, text in enumerate(["slow oven", "loud fan"]):
        write(tmp_path / f"{number}.json", json.dumps({key: text, "tags": ["kitchenware"]}))
    assert read_corpus(tmp_path, named).texts == ["slow oven", "loud fan"]


def test_columns_keep_their_first_spelling(tmp_path):
    write(tmp_path / "1.csv", as_csv(ROWS[:3]))
    write(tmp_path / "2.csv", as_csv([["ID", "Region", "TEXT"], *ROWS[3:]]))
    assert_clean(read_corpus(tmp_path))


def test_whole_numbers_in_a_workbook_stay_whole(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[["id", "text"], [123456789012, "fine oven"]])
    assert read_corpus(path).ids == ["123456789012"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text\nGood, but dear\nLoud, and slow\n", ["Good, but dear", "Loud, and slow"]),
        ('Q1\n"Good, but dear"\n""\n \nLoud\n', ["Good, but dear", "", "Loud"]),
        ("Why did you leave us after so short a time?\nToo dear\n", ["Too dear"]),
        ("nr,Reasons for leaving us after one year\n1,Too dear\n", ["Too dear"]),
        (",reply\n0,Too dear\n1,Too loud\n", ["Too dear", "Too loud"]),
        ("1,Too dear\n2,Too loud\n", ["Too dear", "Too loud"]),
        (
            "The oven is slow and it is loud\nToo dear\n",
            ["The oven is slow and it is loud", "Too dear"],
        ),
        ('id\ttext\n1\t"Great" oven\n2\tToo loud\n', ['"Great" oven', "Too loud"]),
        ('id\ttext\n1\t"Great oven\n2\tA pan of 12"\n', ['"Great oven', 'A pan of 12"']),
        ("id,text\n1,NA\n2,null\n", ["NA", "null"]),
        ("```\nopinion\nToo dear\n```\n", ["Too dear"]),
        ("# Exported: today\n# By: us\nopinion\nToo dear\n", ["Too dear"]),
        (",0\n0,Too dear\n1,Too loud\n", ["Too dear", "Too loud"]),
        ("Too dear,1\nToo loud,4\n", ["Too dear", "Too loud"]),
        ("1,comment,Too dear by far\n2,comment,Too loud\n", ["Too dear by far", "Too loud"]),
        (
            "However I try it will not heat\nToo dear\n",
            ["However I try it will not heat", "Too dear"],
        ),
        (
            "Name,Anything else that we ought to know\n" + "Bo,Too dear by far\n" * 3,
            ["Too dear by far"] * 3,
        ),
        ("stars,text\nn/a,\n1,Too dear\n2,Too loud\n", ["", "Too dear", "Too loud"]),
        ("stars,text\nunsure,Fine\n1,Too dear\n2,Too loud\n", ["Fine", "Too dear", "Too loud"]),
        ("stars,text\n\nunsure,Fine\n1,Too dear\n2,Loud\n", ["Fine", "Too dear", "Loud"]),
        ("n,opinion\r\r\n?,Fine\r\r\n1,Too dear\r\r\n2,Loud\r\r\n", ["Fine", "Too dear", "Loud"]),
        ("a,b,text\nx,y,It is the best of all\n1,2,Loud\n", ["It is the best of all", "Loud"]),
        ("# of visits,opinion\n1,Too dear\n2,Loud\n", ["Too dear", "Loud"]),
        ("# Exported: today, by us\nnr,opinion\n1,Too dear\n2,Loud\n", ["Too dear", "Loud"]),
        ("By,us\nOn,1 May\n\nnr,opinion\n1,Too dear\n2,Loud\n", ["Too dear", "Loud"]),
        (
            "Nr,Post,Mail,Why\n" + "1,Post,Mail,Far too dear for what it is\n" * 5,
            ["Far too dear for what it is"] * 5,
        ),
        ("Fine\n1,Too dear\n2,Too loud\n", ["", "Too dear", "Too loud"]),
        ("id,text,text2\n1,Too dear\n", ["Too dear"]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*(--header-row|--skip-rows)")
def test_tables_with_little_to_go_by(tmp_path, content, texts):
    assert read_corpus(write(tmp_path / "a.csv", content), stop_words=None).texts == texts


def test_a_cell_may_be_a_book(tmp_path):
    book = "A line of the book, with a comma.\n" * 20_000
    for name in ("a.csv", "no suffix"):
        path = write(tmp_path / name, as_csv([["nr", "story"], [1, book], [2, book]]))
        assert read_corpus(path).texts == [book, book]


def test_lines_keep_their_places(tmp_path):
    path = write(tmp_path / "a.txt", "Good oven, fair price\n\n[1] Loud fan, slow timer\n\n")
    assert read_corpus(path).texts == ["Good oven, fair price", "", "[1] Loud fan, slow timer"]


def test_utf8_that_starts_after_the_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "SAMPLE_BYTES", 1024)
    content = "plain oven\n" * 500 + "crème brûlée\n"
    assert read_corpus(write(tmp_path / "a.txt", content)).texts[-1] == "crème brûlée"
    path = write(tmp_path / "b.txt", content.encode("cp1252"))
    with pytest.raises(ValueError, match="--encoding"):
        read_corpus(path)
    assert read_corpus(path, encoding="cp1252").texts[-1] == "crème brûlée"


def test_a_folder_of_documents(tmp_path):
    notes = []
    for name in ["b/10.md", "b/9.txt", "a.txt.gz", ".hidden.txt", "authors.csv", "logo.png"]:
        write(tmp_path / name, gzip.compress(b"oven\nbread") if "gz" in name else "oven\nbread")
    write(tmp_path / "empty.txt", "")
    corpus = read_corpus(tmp_path, note=notes.append)
    assert corpus.ids == ["a.txt.gz", "b/9.txt", "b/10.md", "empty.txt"]
    assert corpus.texts == ["oven\nbread"] * 3 + [""]
    assert corpus.metadata["folder"].to_pylist() == ["", "b", "b", ""]
    assert "Left out 2" in notes[0]
    assert read_corpus(sorted(tmp_path.glob("b/*"))).ids == ["10.md", "9.txt"]


def test_a_folder_of_parts_in_different_formats(tmp_path):
    write(tmp_path / "1.csv", as_csv(ROWS[:3]))
    write(tmp_path / "2.jsonl", '{"ID": 9, "Text": "slow timer", "stars": 2}\n')
    for name in ["README.md", "out/model.momlit", "out/documents.csv"]:
        write(tmp_path / name, "not input")
    corpus = read_corpus(tmp_path)
    assert corpus.ids == ["007", "008", "9"] and corpus.texts[2] == "slow timer"
    assert corpus.metadata["file"].to_pylist() == ["1.csv", "1.csv", "2.jsonl"]
    write(tmp_path / "3.csv", "id,body\n1,loud fan\n")
    with pytest.raises(ValueError, match=r"3\.csv.*'body'"):
        read_corpus(tmp_path)


def test_json_of_uneven_records(tmp_path):
    lines = [
        '{"id": 1, "post": {"body": "fine oven \\ud83d"}, "score": NaN}',
        '{"id": 123456789012345678901234567890, "post": null, "score": 1}',
        '{"id": "x", "post": {"body": "loud fan"}, "tags": ["a", 1]}',
    ]
    corpus = read_corpus(write(tmp_path / "a.jsonl", "\n".join(lines)), text="post.body")
    assert corpus.ids == ["1", "123456789012345678901234567890", "x"]
    assert corpus.texts == ["fine oven ?", "", "loud fan"]


@pytest.mark.parametrize(
    ("cells", "weights"),
    [
        (["1,5", "2"], [1.5, 2]),
        (["1,250.5", "2"], [1250.5, 2]),
        (["1 250,5", "0,125"], [1250.5, 0.125]),
    ],
)
def test_weights_as_people_write_them(tmp_path, cells, weights):
    rows = [["w", "text"], *([cell, "fine oven"] for cell in cells)]
    assert (
        read_corpus(write(tmp_path / "a.csv", as_csv(rows)), weights="w").weights.tolist()
        == weights
    )


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "", {}, "no documents"),
        ("a.csv", "id,text\n", {}, "no documents"),
        ("a.json", "[]", {}, "no documents"),
        ("a.csv", "id,text\n1,good, but dear\n", {}, "Row 2 has 3 cells"),
        ("a.csv", 'id,text\n1,fine\n2,"cut sho', {}, "Row 3 has a quotation mark"),
        ("a.csv", "id,text\n1,the oven\nis slow\n2,fan\n3,pan\n", {}, "Row 3 .* line break"),
        ("a.csv", "Spring survey\n\nopinion\nToo dear\n", {}, "Row 1 or row 3"),
        ("a.csv", "n,opinion\n\nunsure,Fine\n1,Too dear\n2,Loud\n", {}, "Row 1 or row 3"),
        ("a.csv", "w;text\n1.250;oven\n0,5;fan\n", {"weights": "w"}, "1.250 is ambiguous"),
        ("a.csv", "w;text\n1,250.5;oven\n0,5;fan\n", {"weights": "w"}, "ambiguous"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:10] + b"\xff" * 99, {}, "damaged"),
        ("a.csv.xz", lzma.compress(CLEAN.encode())[:30] + b"\xff" * 99, {}, "damaged"),
        ("a.zip", "PK", {}, "Unpack it"),
        ("a.csv", "liked,disliked\nfine oven,loud fan\n", {}, r"'liked' \(1\), 'disliked' \(2\)"),
        ("a.csv", CLEAN, {"text": "body"}, r"first, are: 'text' \(3\), 'region' \(2\)"),
        ("a.csv", 'w,text\n"1,250",oven\n', {"weights": "w"}, "ambiguous"),
        ("a.csv", "w,text\n1,oven\nn/a,fan\n", {"weights": "w"}, "Document 2 .* 'n/a'"),
        ("a.csv", CLEAN, {"encoding": "klingon"}, "Unknown encoding"),
        ("a.csv", CLEAN, {"encoding": "rot13"}, "Unknown encoding"),
        ("a.csv", CLEAN, {"skip_rows": 2}, "list of row numbers"),
        ("a.csv", CLEAN, {"format": "word"}, "Unknown format"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": \n', {}, "Line 3"),
        ("a.json", "[" * 100_000, {}, "nested too deeply"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-20], {}, "cut short"),
        ("a.parquet", FRAME.to_parquet()[:-20], {}, "Parquet"),
        ("a.xlsx", CLEAN, {}, "workbook"),
        ("a.pdf", "%PDF-1.4", {}, "a.pdf: This PDF is damaged"),
        ("a.docx", "PK", {}, "a.docx: This Word file is damaged"),
        ("a.doc", "", {}, "cannot read"),
        ("a.sav", "$FL2", {}, "a.sav: This file cannot be read"),
        ("a.ris", "TY  - JOUR\nTI  - a\nTY  - JOUR\nTI  - b\nER  -\n", {}, "2 references begin"),
        ("a.ris", "TY  - JOUR\nTI  - a\nER  -\nTY  - JOUR\nTI  - b", {}, "but 1 end"),
        ("a.ris", "slow oven\n", {}, "no references"),
        ("a.bib", "@book{a, title={a}}\n@book{b, title={cut", {}, "line 2"),
        ("a.bin", bytes(range(256)) * 9, {}, "text"),
        ("a.ldac", "2 0:1 1:1\n3 0:1\n", {}, "Line 2"),
        ("a.ldac", "1 0:0.5\n", {}, "fractions"),
        ("a.ldac", "1 0:1e\n", {}, "a.ldac"),
        ("a.ldac", "1 0:1\n", {"stem": True}, "Leave out stem"),
        ("a.uci", "2\n2\n3\n1 1 1\n", {}, "cannot be read"),
        ("a.uci", "99999999999\n2\n1\n1 1 1\n", {}, "promises"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_faults_are_named(tmp_path, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        read_corpus(write(tmp_path / name, content), **options)


def test_an_input_too_large_for_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "largest_input", lambda: 1_000_000)
    content = b"oven bread\n" * 200_000
    for path in (
        write(tmp_path / "a.txt", content),
        write(tmp_path / "b.gz", gzip.compress(content)),
    ):
        with open_source(path) as source, pytest.raises(ValueError, match="allows 1 MB"):
            read_whole(source)


cells = st.text(st.sampled_from('ab ,;\t"\n|é中'), max_size=12).map(lambda text: "x" + text)


@quick
@given(
    rows=st.lists(st.tuples(cells, cells), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["A title"], []]]),
)
def test_any_cells_survive_a_csv_file(tmp_path, rows, delimiter, quoting, title):
    content = as_csv([*title, ["id", "text"], *rows], delimiter=delimiter, quoting=quoting)
    assert table_of(write(tmp_path / "a.csv", content)) == [{"id": a, "text": b} for a, b in rows]


@quick
@given(
    records=st.lists(
        st.fixed_dictionaries({"text": cells}, optional={"n": st.integers() | cells | st.none()}),
        min_size=1,
    ),
    size=st.integers(1, 500),
)
def test_batches_of_any_size_hold_every_row_in_order(tmp_path, records, size):
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    with open_source(path) as source:
        rows = [row for batch in read_batches(source, size=size) for row in batch.table.to_pylist()]
    assert [(row["id"], row["text"]) for row in rows] == list(enumerate(r["text"] for r in records))


@quick
@given(
    content=st.text(st.sampled_from('ab1 ,;:\t"\n\r{}[]%\0é'), max_size=60),
    suffix=st.sampled_from([".csv", ".txt", ".json", ".ldac", ".svmlight", ".uci"]),
)
def test_any_content_is_read_or_refused_plainly(tmp_path, content, suffix):
    try:
        corpus = read_corpus(write(tmp_path / f"a{suffix}", content))
    except ValueError as error:
        assert str(error).endswith(".")
    else:
        assert len(corpus.ids) == corpus.counts.shape[0]


def count_files(counts):
    entries = coo_array(counts)
    triples = "".join(
        f"{i + 1} {r + 1} {c}\n" for i, r, c in zip(*entries.coords, entries.data, strict=True)
    )
    market = io.BytesIO()
    mmwrite(market, entries)

    def pairs(row, first):
        return "".join(f" {r + first}:{row[r]}" for r in np.flatnonzero(row)[::-1]) + "\n"

    return {
        "a.ldac": "".join(f"{np.count_nonzero(row)}{pairs(row, 0)}" for row in counts),
        "a.svmlight": "".join(f"-1{pairs(row, 1)}" for row in counts),
        "a.uci": "{}\n{}\n".format(*counts.shape) + f"{entries.nnz}\n{triples}",
        "a.mtx": market.getvalue(),
    }


@quick
@given(st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), min_size=1, max_size=5))
def test_any_counts_survive_each_format(tmp_path, counts):
    write(tmp_path / "a.vocab", "apple\r\npear\r\nplum\r\n")
    for name, content in count_files(np.array(counts)).items():
        corpus = read_corpus(write(tmp_path / name, content))
        assert corpus.counts.toarray().tolist() == counts
        assert corpus.vocabulary == ["apple", "pear", "plum"]


def test_counts_are_known_by_their_content_and_checked_against_their_words(tmp_path):
    files = count_files(np.array([[1, 0, 2], [0, 0, 0], [0, 3, 0]]))
    for name in ("a.ldac", "a.uci", "a.mtx"):
        path = write(tmp_path / "corpus.dat", files[name])
        assert read_corpus(path).counts.sum() == 6 and read_corpus(path).vocabulary is None
        with pytest.raises(ValueError, match="3 words, but few has 2"):
            read_corpus(path, vocabulary=write(tmp_path / "few", "apple\npear\n"))


def test_the_vocabulary_of_another_corpus_is_not_borrowed(tmp_path):
    path, words = write(tmp_path / "a.ldac", "1 0:2\n"), write(tmp_path / "vocab.txt", "a\nb\nc\n")
    assert read_corpus(path).vocabulary is None
    assert read_corpus(path, vocabulary_file=words).vocabulary == ["a", "b", "c"]


def test_svmlight_may_count_from_zero(tmp_path):
    path = write(tmp_path / "a.svmlight", "# by scikit-learn\n1 0:2 2:1 # first\n")
    assert read_corpus(path).counts.toarray().tolist() == [[2, 0, 1]]
    assert read_corpus(write(path, "1 2:1\n"), zero_based=True).shape == (1, 3)


def test_several_columns_make_one_text(tmp_path):
    frame = pd.DataFrame({"Title": ["oven", None], "n": [1, 2], "Body": ["salt", "piano"]})
    frame.to_csv(tmp_path / "news.csv", index=False)
    for source in (frame, tmp_path / "news.csv"):
        corpus = read_corpus(source, text=["title", "body"])
        assert corpus.texts == ["oven\n\nsalt", "piano"] and corpus.metadata.column_names == ["n"]
        with pytest.raises(ValueError, match="No column is called 'lead'"):
            read_corpus(source, text=["title", "lead"])
    assert read_corpus(frame.assign(**{"n+body": "tea"}), text="n+body").texts == ["tea", "tea"]


NUMBERED = [["nr", "age", "stars", "text"], *([n, 20 + n, n % 5, f"fan {n}"] for n in range(9))]


@pytest.mark.parametrize(
    ("place", "rows"),
    [
        (1, [["r1", "refused", "skipped", "Great oven"]]),
        (1, [["", "(years)", "", ""]]),
        (1, [["", "Phone", "Email", "Answer 1"]]),
        (1, [["Number", "age", "stars", "What went wrong?"], ['{"ImportId":"a"}'] * 4]),
        (10, [["Total", "216", "", ""]]),
        (10, [["Total", "216", "", ""], ["Exported on 3 May"]]),
    ],
)
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_odd_row_is_kept_and_named(tmp_path, place, rows, suffix):
    path, grid = tmp_path / f"a{suffix}", [*NUMBERED[:place], *rows, *NUMBERED[place:]]
    workbook(path, Data=grid) if suffix == ".xlsx" else write(path, as_csv(grid))
    numbers = list(range(place + 1, place + 1 + len(rows)))
    with pytest.warns(UserWarning, match=f"--skip-rows {','.join(map(str, numbers))}."):
        assert len(read_corpus(path)) == 9 + len(rows)
    notes = []
    corpus = read_corpus(path, skip_rows=numbers, note=notes.append)
    assert corpus.texts == [row[3] for row in NUMBERED[1:]] and not notes


def test_a_first_answer_is_not_silently_a_name(tmp_path):
    path = write(tmp_path / "a.csv", "Rude driver\nSlow delivery\nLate parcel\n")
    with pytest.warns(UserWarning, match="--header-row 0"):
        read_corpus(path)
    assert len(read_corpus(path, header_row=0)) == 3


def test_blank_rows_are_counted_in_a_note(tmp_path):
    notes = []
    read_corpus(write(tmp_path / "a.csv", SAVED["blank rows.csv"]), note=notes.append)
    assert notes == ["Left out rows that are blank or repeat the header: 3."]


@pytest.mark.parametrize("margin", [[], [""]])
def test_blank_answers_in_a_sheet_of_one_column_keep_their_rows(tmp_path, margin):
    answers = ["slow oven", "", "", "loud fan"]
    path = workbook(tmp_path / "a.xlsx", Data=[[*margin, cell] for cell in ["answer", *answers]])
    assert read_corpus(path).texts == answers


def test_a_far_cell_costs_nothing_if_hidden_and_is_named_if_not(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column("A1", ["text", "slow oven"])
        scratch = book.add_worksheet("scratch")
        scratch.write("A1", "x")
        scratch.write("XFD1048576", "y")
        scratch.hide()
    assert read_corpus(path).texts == ["slow oven"]
    with pytest.raises(ValueError, match="stray cells"):
        read_corpus(path, sheet="scratch")


def test_the_cells_of_a_workbook_keep_their_values(tmp_path):
    cells = [
        1.234e-10,
        0.1 + 0.2,
        123456789012345,
        date(2024, 3, 1),
        datetime(2024, 3, 1, 9),
        "a\r\nb",
    ]
    with xlsxwriter.Workbook(
        path := tmp_path / "a.xlsx", {"default_date_format": "d/m/yy"}
    ) as book:
        book.add_worksheet().write_column("B3", ["text", *cells])
    expected = [
        "1.234e-10",
        "0.3",
        "123456789012345",
        "2024-03-01",
        "2024-03-01 09:00:00",
        "a\r\nb",
    ]
    assert [row["text"] for row in table_of(path, header_row=3)] == expected


@pytest.mark.parametrize("labels", [["North East", "South"] * 10, [f"R{n:04}" for n in range(20)]])
@pytest.mark.parametrize("others", [{"score": range(20)}, {"answer": [""] * 20}])
def test_labels_never_stand_in_for_missing_texts(tmp_path, labels, others):
    pd.DataFrame({"who": labels, **others}).to_csv(tmp_path / "in.csv", index=False)
    with pytest.raises(ValueError, match="which column holds the text"):
        read_corpus(tmp_path / "in.csv")
    assert list(read_corpus(tmp_path / "in.csv", text="who", stop_words=None).texts) == labels


def test_the_missing_column_of_a_model_is_named(tmp_path):
    (tmp_path / "in.csv").write_text("region,score\nnorth,1\nsouth,2\neast,3\n")
    refusal = pytest.raises(ValueError, match="column 'answer' is missing")
    with open_source([tmp_path / "in.csv"], Layout()) as source, refusal:
        read_whole(source, usual=reading.Columns("answer", None, None))


def test_the_only_column_beside_the_ids_is_the_text(tmp_path):
    (tmp_path / "in.csv").write_text("id,answer\n1,oven\n2,timer\n3,oven\n")
    assert list(read_corpus(tmp_path / "in.csv").texts) == ["oven", "timer", "oven"]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("start", [1, 2])
@pytest.mark.parametrize("options", [{}, {"header_row": 1}])
def test_r_leaves_the_row_names_out_of_the_header(tmp_path, quoting, start, options):
    rows = [ROWS[0][start:], *([row[0], *row[start:]] for row in ROWS[1:])]
    path = write(tmp_path / "a.tsv", as_csv(rows, delimiter="\t", quoting=quoting))
    corpus = read_corpus(path, **options)
    assert corpus.texts == TEXTS and corpus.metadata["column_1"].to_pylist() == IDS


def test_the_open_questions_of_a_wide_survey_are_listed_first_and_easily_named(tmp_path):
    questions = [
        f"Thinking about your last visit to one of our shops, what was {how}?"
        for how in ("good", "bad")
    ]
    rows = [[f"Q{n}" for n in range(60)] + questions]
    rows += [
        ["Agree"] * 60 + [f"the {word} was very quick", f"a loud {word}"]
        for word in ("fan", "oven", "tray")
    ]
    path = write(tmp_path / "a.csv", as_csv(rows))
    with pytest.raises(ValueError, match=r"are: 'Thinking[^']*good\?' \(61\), '[^']*bad\?' \(62\)"):
        read_corpus(path)
    for text in 62, "62", questions[1][:-3].upper():
        assert read_corpus(path, text).texts[0] == "a loud fan"
    assert read_corpus(pd.read_csv(path), "62").texts[0] == "a loud fan"
    assert read_corpus(path, [61, 62]).texts[0] == "the fan was very quick\n\na loud fan"
    assert read_corpus(path, "Q1", stop_words=None).texts[0] == "Agree"
    with pytest.raises(ValueError, match="Several columns match"):
        read_corpus(path, "Thinking")


def test_the_column_of_a_model_is_no_prefix(tmp_path):
    path = write(tmp_path / "a.csv", "Q10,Q2\nfine oven,loud fan\n")
    with open_source(path) as source, pytest.raises(ValueError, match="'Q1' is missing"):
        read_whole(source, usual=reading.Columns("Q1", None, None))


def test_thousands_of_columns_are_read_and_more_are_refused(tmp_path):
    def wide(n):
        return as_csv([[*(f"q{j}" for j in range(n)), "why"], *([*range(n), t] for t in TEXTS)])

    corpus = read_corpus(write(tmp_path / "a.csv", wide(3000)))
    assert corpus.texts == TEXTS and corpus.metadata.num_columns == 3000
    with pytest.raises(ValueError, match="limit is 16,384"):
        read_corpus(write(tmp_path / "a.csv", wide(16_384)))


def test_keys_that_are_data_make_no_columns(tmp_path):
    def lines(more):
        records = ({"text": "slow oven"} | more({f"user{n}": 1}) for n in range(2000))
        return write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))

    assert table_of(lines(lambda own: {"votes": own}))[7]["votes"] == '{"user7": 1}'
    assert table_of(lines(lambda own: {"votes": [own]}))[7]["votes"] == '[{"user7": 1}]'
    for size in 1, 1 << 20:
        with open_source(lines(dict)) as source, pytest.raises(ValueError, match="nearly empty"):
            list(read_batches(source, size=size))


ABSTRACT = "Half of the ovens were slow, $5, and 50% of Müller's fans were loud."
EXPORTS = {
    "a.ris": "Provider: a library\n\nTY  - JOUR\nAU  - Elm, B.\nAU  - Ash, D.\nT1  - Slow ovens\n"
    "AB  - Half of the ovens were slow,\n  $5, and 50% of Müller's\nAB  - fans were loud.\n"
    "Y1  - 2021/05/01/\nER  - \n\n\ufeffTY  - BOOK\nTI  - Fans\nER  -",
    "a.ciw": "FN Web of Science\nVR 1.0\nPT J\nAU Elm, B.\n   Ash, D.\nTI Slow\n   ovens\n"
    "AB Half of the ovens were slow,\n   $5, and 50% of Müller's fans were loud.\nPY 2021\nER\n\n"
    "PT B\nTI Fans\nER\n\nEF",
    "a.nbib": "\nPMID- 11\nDP  - 2021 May\nTI  - Slow ovens\nAB  - Half of the ovens were slow,\n"
    "      $5, and 50% of Müller's fans were loud.\nFAU - Elm, B.\nAU  - Elm B\nFAU - Ash, D.\n\n"
    "PMID- 12\nBTI - Fans\n",
    "a.bib": "% Encoding: UTF-8\n@string{ed = {Elm, B. and Ash, D.}}\n"
    "@Article{k,\n Title = {Slow {ovens}},\n"
    " author = ed, year = 2021,\n abstract = {Half of the \\emph{ovens} were slow,\n"
    '   $5, and 50% of M{\\"u}ller\'s fans were loud.}}\n@book{k, title = "Fans"}\n',
}


@pytest.mark.parametrize("name", EXPORTS)
def test_a_reference_is_its_title_and_abstract(tmp_path, name):
    content, texts = EXPORTS[name].replace("\n", "\r\n"), [f"Slow ovens\n\n{ABSTRACT}", "Fans"]
    for path in tmp_path / name, tmp_path / "parts/1.txt", tmp_path / "parts/2.txt":
        notes = []
        corpus = read_corpus(write(path, content), note=notes.append)
        assert corpus.texts == texts and "1 of 2 references have no abstract" in notes[0]
        assert corpus.metadata["year"].to_pylist() == [2021, None]
        assert corpus.metadata["authors"].to_pylist() == ["Elm, B.; Ash, D.", None]
    write(tmp_path / "parts/README.txt", "A search of May")
    assert read_corpus(tmp_path / "parts").texts == texts * 2


def test_references_of_several_formats_are_one_table(tmp_path):
    for name, content in EXPORTS.items():
        write(tmp_path / name, content)
    assert read_corpus(tmp_path).texts[1::2] == ["Fans"] * 4


def pdf(*pages):
    """A PDF file with these lines on each page."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        ink = "BT /F 12 Tf 14 TL 20 200 Td " + "".join(f"({line})' " for line in lines) + "ET"
        page = f"/MediaBox[0 0 300 300]/Resources{font}/Contents {len(objects) + 2} 0 R"
        objects += [
            f"<</Type/Page/Parent 2 0 R{page}>>",
            f"<</Length {len(ink)}>>stream\n{ink}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{part}\nendobj\n" for n, part in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


def test_pdf_files_are_documents_and_a_scan_is_named(tmp_path):
    path = write(tmp_path / "a.pdf", pdf(["The oven needs a replace-", "ment"], ["Loud fan"]))
    text = "The oven needs a replace-\nment\n\nLoud fan"
    assert read_corpus(path).texts == [text]
    write(tmp_path / "scan.PDF", pdf([], []))
    with pytest.warns(UserWarning, match="scan.PDF has no text on 2 of its 2 pages"):
        assert read_corpus(tmp_path).texts == [text, ""]


def test_a_word_file_is_read_with_its_changes_accepted(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("The oven is ")
    for change, word in ("del", "quick"), ("ins", "slow"):
        paragraph._p.append(mark := docx.oxml.OxmlElement(f"w:{change}"))
        mark.append(paragraph.add_run(word)._r)
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].merge(cells[1]).text = "Loud\tfan"
    document.save(tmp_path / "a.docx")
    assert read_corpus(tmp_path / "a.docx").texts == ["The oven is slow\nLoud\tfan"]


@pytest.mark.parametrize("name", ["a.sav", "a.zsav", "a.dta"])
def test_spss_and_stata_files_show_their_labels(tmp_path, name):
    frame = FRAME.assign(region=[1, 2, 1, 3], w=[1.5, 1, 1, 2], stars=[1, 2, None, 5])
    labels = {"region": {1: "north", 2: "south", 3: "east"}, "stars": {1: "poor"}}
    save = pyreadstat.write_dta if name == "a.dta" else pyreadstat.write_sav
    save(
        frame,
        tmp_path / name,
        variable_value_labels=labels,
        **{"compress": True} if "z" in name else {},
    )
    for path in tmp_path / name, write(tmp_path / "piped", (tmp_path / name).read_bytes()):
        assert_clean(corpus := read_corpus(path, weights="w"))
        assert corpus.weights.tolist() == [1.5, 1, 1, 2]
        assert corpus.metadata["stars"].to_pylist() == ["poor", "2", None, "5"]


@pytest.mark.parametrize("suffix", ["ris", "ciw", "nbib", "bib", "pdf", "docx", "sav", "dta"])
def test_without_the_extra_the_error_names_it(tmp_path, monkeypatch, suffix):
    for module in "rispy", "bibtexparser", "pypdfium2", "docx", "pyreadstat":
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ValueError, match=rf"a\.{suffix}: .*momlit\[files\]"):
        read_corpus(write(tmp_path / f"a.{suffix}", "oven"))


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("windows-874", "cp874", "The oven is slow สวัสดี"),
        ("ks_c_5601-1987", "cp949", "배송 똠"),
        ("iso-8859-1", "cp1252", "I don’t like the oven"),
        ("iso-2022-jp", "iso2022_jp", "東京"),
        ("us-ascii", "utf-8", "café"),
        ("iso-8859-1", "utf-8", "café"),
        ("utf-8", "cp1252", "The oven in the café is slow"),
        ("x-unknown", "cp1252", "The oven in the café is slow"),
    ],
)
def test_mail_with_any_label(tmp_path, label, encoding, text):
    body = text.encode(encoding)
    head = f"Subject: Re: =?{label}?B?{base64.b64encode(body).decode()}?=\r\n"
    head += f"Content-Type: text/plain; charset={label}\r\n\r\n"
    path = write(tmp_path / "a.eml", head.encode() + body)
    assert read_corpus(path).texts == [f"Re: {text}\n\n{text}"]


def test_a_partitioned_parquet_folder(tmp_path):
    table = pa.table({"text": ["slow oven", "loud fan"], "site": ["a/b c", None]})
    for name, parts in ("one", []), ("two", ["site"]):
        pq.write_to_dataset(table, tmp_path / name, partition_cols=parts)
        for summary in "_metadata", "_common_metadata":
            pq.write_metadata(table.schema, tmp_path / name / summary)
        corpus = read_corpus(tmp_path / name)
        found = zip(corpus.texts, corpus.metadata["site"].to_pylist(), strict=True)
        assert dict(found) == {"slow oven": "a/b c", "loud fan": None}


def test_nanoseconds_need_no_pandas(tmp_path):
    when = pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))
    pq.write_table(pa.table({"text": ["slow oven"], "when": when}), tmp_path / "a.parquet")
    (row,) = table_of(tmp_path / "a.parquet")
    assert type(row["when"]) is datetime and row["when"] == datetime(
        2023, 11, 14, 22, 13, 20, 123456
    )


def test_svmlight_may_name_its_queries(tmp_path):
    path = write(tmp_path / "a.svmlight", "3 qid:7 1:2 3:1\n1 qid:7\n")
    assert read_corpus(path).counts.toarray().tolist() == [[2, 0, 1], [0, 0, 0]]


def test_inputs_on_two_drives_have_names_of_their_own(monkeypatch):
    class OnWindows(PureWindowsPath):
        def is_dir(self):
            return False

    monkeypatch.setattr(sources, "Path", OnWindows)
    monkeypatch.setattr(sources, "os", SimpleNamespace(path=ntpath))
    paths = [OnWindows(r"C:\may\a.csv"), OnWindows(r"D:\may\a.csv")]
    assert list(sources._gather(paths, None, print).values()) == paths


def test_a_workbook_may_pass_the_limit_of_a_plain_zip_file(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    write_workbook({"shares": [pa.table({"text": ["slow oven"] * 100})]}, tmp_path / "a.xlsx")
    assert table_of(tmp_path / "a.xlsx") == [{"text": "slow oven"}] * 100


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_is_one_plain_error_in_a_workbook(tmp_path):
    script = """
import gc, pathlib, resource, pyarrow as pa, xlsxwriter
from momlit.files.spreadsheets import write_workbook
for rows, limit in (1, 3000), (5000, 3000):
    table = pa.table({"text": [f"oven {n ** 9}" for n in range(rows)]})
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1))
    try:
        write_workbook({"shares": [table]}, pathlib.Path("a.xlsx"))
    except OSError as error:
        print(error.strerror)
    gc.collect()
"""
    done = subprocess.run(
        [sys.executable, "-Bc", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("File too large\n" * 2, "")
    assert not list(tmp_path.iterdir())


def test_drafts_inherit_their_rights_on_windows_and_a_refusal_is_final(tmp_path, monkeypatch):
    modes = []

    def refuse(path, mode):
        modes.append(mode)
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "mkdir", refuse)
        with scratch_folder(tmp_path):
            pass
    assert modes == [0o777]
