"""Every reader, through the command line, on files as people save them."""

import io
import json
import resource
import sys

import numpy as np
import pytest

GIGABYTE = {resource.RLIMIT_AS: 10**9}


def savetxt(header, rows):
    text = io.StringIO()
    np.savetxt(text, rows, header=" ".join(header))
    return text.getvalue()


def csv(header, rows, cell="{}".format, name=str, mark=",", end="\n"):
    lines = [map(name, header), *(map(cell, row) for row in rows)]
    return "".join(mark.join(line) + end for line in lines)


TABLE_FORMS = {
    "byte-order mark": lambda *table: "\ufeff" + csv(*table),
    "CRLF": lambda *table: csv(*table, end="\r\n"),
    "quotes": lambda *table: csv(*table, cell='"{}"'.format, name='"{}"'.format),
    "padding": lambda *table: csv(*table, mark="  ,  ", end=" \n "),
    "empty rows": lambda *table: "\n" + csv(*table, end="\n\n"),
    "title": lambda *table: "Results of the spring run\n" + csv(*table),
    "comment": lambda *table: "# version 2, by hand\n" + csv(*table),
    "savetxt": savetxt,
    "exponents": lambda *table: csv(*table, cell="{:+.4E}".format),
    "decimal commas": lambda *table: csv(*table, mark=";").replace(".", ","),
    "capitals": lambda *table: csv(*table, name=str.upper),
}
MATRIX = ["a", "b"], [[2.5, 0.25], [0.25, 1.5]]
VECTOR = ["a"], [[2.5], [0.25]]
ROWS = ["a", "b", "y"], [[0.5, 1.25, 1.0], [-1.5, 0.25, 0.0], [2.5, -0.75, 1.0], [0.75, 2.0, 0.0]]


def regret(cli, *flags):
    return cli.json("run", "--learner", "lin-ts", "--rounds", 60, *flags)["learners"][0]["regret"]


def on_set(spec):
    return lambda cli: regret(cli, "--set", spec, "--losses", "fixed")


def predictions(cli):
    cli.write("rows.csv", csv(*ROWS))
    cli("fit", "rows.csv", "--target", "y", "--model", "model.json")
    return cli("predict", "model.json", "t.csv")


def swept(cli):
    grid = 'sets = "lp"\nlearners = "auto"\nlosses = "t.csv"\ncolumns = ["b", "a"]\nrounds = 60\n'
    (cli.folder / "out.csv").unlink(missing_ok=True)
    cli("sweep", cli.write("sweep.toml", grid), "--out", "out.csv")
    return cli.read("out.csv").splitlines()[1].split(",")[0]  # a checksum of the numbers


TABLE_READERS = {
    "losses": (ROWS, lambda cli: regret(cli, "--set=lp", "--losses=t.csv", "--columns=b,a")),
    "matrix": (MATRIX, on_set("ellipsoid:matrix=t.csv")),
    "actions": (ROWS, on_set("finite:actions=t.csv,columns=a..b")),
    "axes": (VECTOR, on_set("ellipsoid:axes=t.csv")),
    "fit": (ROWS, lambda cli: cli.json("fit", "t.csv", "--target", "y")["weights"]),
    "predict": (ROWS, predictions),
    "sweep": (ROWS, swept),
}


@pytest.mark.parametrize("reader", TABLE_READERS)
def test_untidy_tables_give_the_result_of_the_clean_one(cli, reader):
    table, result = TABLE_READERS[reader]
    cli.write("t.csv", csv(*table))
    clean = result(cli)
    for name, form in TABLE_FORMS.items():
        cli.write("t.csv", form(*table))
        if (table, name) == (VECTOR, "decimal commas"):
            message = cli.refusal("describe", "--set", "ellipsoid:axes=t.csv")
            assert "may be one number or several" in message
            assert "correct the file" in message
        else:
            assert result(cli) == clean, name


def test_numpy_files_serve_as_tables(cli):
    cli.write("t.csv", csv(*MATRIX))
    np.save(cli.folder / "t.npy", MATRIX[1])
    assert on_set("ellipsoid:matrix=t.npy")(cli) == on_set("ellipsoid:matrix=t.csv")(cli)
    run = "run", "--set", "lp", "--losses", "t.npy"
    np.save(cli.folder / "t.npy", [[0.5, np.nan], [0.25, 1], [1, 0.5]])
    assert "row 1, column 2" in cli.refusal(*run)
    assert cli.json(*run, "--missing", "skip")["skipped_rows"] == 1
    np.save(cli.folder / "t.npy", [[20240107, 0.5], [20240103, 1], [20240229, 0.5]])
    assert "looks like a date" in cli.refusal(*run)
    np.savez(cli.folder / "t.npz", MATRIX[1])
    assert "archive of arrays" in cli.refusal(*run[:-1], "t.npz")


def test_a_matrix_with_an_index_names_the_key_that_settles_it(cli):
    cli.write("m.csv", ",a,b\n0,2.5,0.25\n1,0.25,1.5\n")
    assert "write columns=" in cli.refusal("describe", "--set", "ellipsoid:matrix=m.csv")
    inline = on_set("ellipsoid:matrix=[[2.5,0.25],[0.25,1.5]]")(cli)
    assert on_set("ellipsoid:matrix=m.csv,columns=2..")(cli) == inline
    assert "is no file" in cli.refusal("describe", "--set", "finite:actions=[[1,0]],columns=1")


def test_names_that_a_model_cannot_keep_are_refused_before_the_fit(cli):
    (cli.folder / "t.csv").write_bytes(csv(["größe", "b", "y"], ROWS[1]).encode("latin-1"))
    assert "UTF-8" in cli.refusal("fit", "t.csv", "--target", "y")


SPACE = "[parameters.rate]\nvalue = 0.0015\nradius = 0.5\n"
SWEEP = 'sets = "lp:n=2"\nlearners = "auto"\nlosses = "fixed"\nrounds = 60\nnoise = 0.0015\n'
SETTINGS_FORMS = [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("0.0015", '"0.0015"'),
    lambda text: text.replace(" = ", "\t=   ").replace("\n", "  \n  "),
    lambda text: "\n" + text.replace("\n", "\n\n"),
    lambda text: "# The spring run\n" + text,
    lambda text: text.replace("0.0015", "+1.5E-03"),
    lambda text: text.replace("value", "Value").replace("noise", "NOISE"),
]


def first_ask(cli):
    return cli.serve("--space", "t.toml").call("ask")


def first_cell(cli):
    (cli.folder / "out.csv").unlink(missing_ok=True)
    cli("sweep", "t.toml", "--out", "out.csv")
    return cli.read("out.csv").splitlines()[1].split(",")[0]


@pytest.mark.parametrize(
    ("text", "result", "command"),
    [
        (SPACE, first_ask, ["new", "s.db", "--space", "t.toml"]),
        (SWEEP, first_cell, ["sweep", "t.toml", "--out", "new.csv"]),
    ],
)
def test_untidy_settings_are_read_or_explained(cli, text, result, command):
    cli.write("t.toml", text)
    clean = result(cli)
    for form in SETTINGS_FORMS:
        cli.write("t.toml", form(text))
        assert result(cli) == clean, form(text)
    for untidy, words in [
        ("The spring run\n" + text, "Start a title with #"),
        (text.replace("0.0015", "0,0015"), "write numbers as 1000.5"),
        (text + "#" * 2**24, "limit of 16 MiB"),
        ("seed = [" + "1," * 2**20 + "]\n" + text, "limit of 1,000,000 values"),
    ]:
        cli.write("t.toml", untidy)
        assert words in cli.refusal(*command, limits=GIGABYTE)


def test_untidy_specs_name_the_same_set(cli):
    clean = on_set("lp:n=3,radius=0.0015")(cli)
    for spec in [
        "\ufefflp:n=3,radius=0.0015\r\n",
        "'lp:n=3,radius=0.0015'",
        ' LP : N = "3" , Radius = +1.5E-03 ,',
    ]:
        assert on_set(spec)(cli) == clean
    for spec in ["lp:n=1,000", "lp:n=3,p=1,5"]:
        assert "with no comma" in cli.refusal("describe", "--set", spec)


def test_untidy_requests_tell_the_same_loss(cli):
    for line in [
        '\ufeff{"op":"tell","id":0,"loss":0.0015}\r',
        '\n# a note\n  { "OP" : "Tell" , "ID" : 0 , "Loss" : +1.5E-03 }  ',
        '{"op":"tell","tells":[{"Id":0,"LOSS":+1.5E-03}]}',
    ]:
        server = cli.serve("--set", "lp:n=2")
        server.call("ask")
        assert "1000.5" in server.send('{"op":"tell","id":0,"loss":0,0015}')["error"]
        assert server.send(line) == {"ok": True}
        assert "already told 0.0015" in server.send('{"op":"tell","id":0,"loss":1}')["error"]


@pytest.mark.parametrize("output", ["\ufeff0.0015", "log\r\n 0.0015 \r\n\r\n", '"+1.5E-03"\n'])
def test_a_tuned_program_may_print_untidily(cli, output):
    cli("new", "s.db", "--space", cli.write("t.toml", SPACE))
    program = f"import sys; float(sys.argv[1]); sys.stdout.buffer.write({output.encode()})"
    cli("tune", "s.db", "--budget", 1, "--", sys.executable, "-c", program, "{RATE}")
    assert ",0.0015," in cli("export", "s.db").splitlines()[1] + ","


def test_a_tuned_command_keeps_a_shell_variable(cli):
    cli("new", "s.db", "--space", cli.write("t.toml", SPACE))
    cli("tune", "s.db", "--budget", 1, "--", "sh", "-c", "RATE=7; : {rate}; echo ${RATE}")
    assert ",7," in cli("export", "s.db").splitlines()[1] + ","


def test_no_output_replaces_an_input_or_another_output(cli):
    cli.write("t.csv", csv(*MATRIX))
    run = "run", "--set", "ellipsoid:matrix=t.csv", "--losses", "fixed"
    assert "overwrite the input" in cli.refusal(*run, "--curve", "t.csv")
    assert "two outputs" in cli.refusal(*run, "--curve", "out", "--report", "./out")
    for grid in [SWEEP.replace("fixed", "t.csv"), SWEEP.replace("lp:n=2", run[2])]:
        sweep = "sweep", cli.write("t.toml", grid), "--out", "out.csv"
        assert "overwrite the input" in cli.refusal(*sweep, "--report", "t.csv")
    assert cli.read("t.csv") == csv(*MATRIX)


def test_a_grid_name_stays_text_in_the_report(cli):
    grid = SWEEP.replace("60", "[60, 120]") + 'name = "</script><b>"\n'
    cli("sweep", cli.write("t.toml", grid), "--out", "out.csv", "--report", "out.html")
    assert "</script><b>" not in cli.read("out.html")
    assert "</script><b>" in cli.read("out.csv")


def test_input_past_a_limit_is_refused_within_a_gigabyte(cli, root):
    def refusal(*arguments):
        return cli.refusal(*arguments, limits=GIGABYTE)

    cli.write("t.csv", "0," * 10**7 + "0\n")
    assert "10,000,000 columns" in refusal("run", "--set", "lp", "--losses", "t.csv")
    cli.write("t.svm", "1 " + "1:1 " * 17_000_000)
    assert "limit of 64 MiB" in refusal("fit", "t.svm")
    np.lib.format.open_memmap(cli.folder / "t.npy", "w+", float, (12_000, 12_000))
    assert "limit of 4,000" in refusal("describe", "--set", "ellipsoid:matrix=t.npy")
    model = json.loads((root / "tests/fixtures/model-1.json").read_text()) | {"weights": []}
    cli.write("model.json", json.dumps(model).replace("[]", "[" + "0," * 21_000_000 + "0]"))
    assert "limit of 10,000,000 features" in refusal("predict", "model.json", "t.csv")
    with (cli.folder / "model.json").open("r+") as file:
        file.truncate(2 * 10**9)
    assert "limit of 320 MiB" in refusal("predict", "model.json", "t.csv")


@pytest.mark.parametrize(
    "header",
    [
        "{'descr':'<f8','fortran_order':True,'shape':(4,3)}",
        '{ "shape" : (4L, 3L,), "fortran_order" :\tTrue, "descr" : "f8" }',
        "{'fortran_order': True, 'descr': '<f8', 'shape': (4, 3), 'fortran_order': False}",
        "{'descr': '<f8', 'fortran_order': False, 'shape': (4, 3)} # 'fortran_order': True",
    ],
)
@pytest.mark.filterwarnings("ignore:.*Python 2:UserWarning")
def test_a_numpy_header_is_read_as_numpy_reads_it(cli, header):
    start = b"\x93NUMPY\x01\x00" + (118).to_bytes(2, "little") + f"{header:117}\n".encode()
    (cli.folder / "t.npy").write_bytes(start + np.sin(np.arange(12.0)).tobytes())
    np.save(cli.folder / "plain.npy", np.ascontiguousarray(np.load(cli.folder / "t.npy")))
    assert regret(cli, "--set=lp", "--losses=t.npy") == regret(
        cli, "--set=lp", "--losses=plain.npy"
    )
