import json

from typer.testing import CliRunner

from dentalscreen.cli.main import app


def test_figures_are_printed_and_written(corpus, model_file, tmp_path):
    call = ["evaluate", corpus, "--model", model_file, "--split", "val", "--out", tmp_path / "new"]

    result = CliRunner().invoke(app, [*map(str, call), "--robustness"])

    assert result.exit_code == 0, result.output
    assert "the val split: 15 photos" in result.output
    assert "quarter frame" in result.output
    figures = json.loads((tmp_path / "new" / "evaluation.json").read_text())
    assert figures["with_check"]["labels"]["balanced_accuracy"]["value"] == 1
    assert "Within one source" in (tmp_path / "new" / "evaluation.html").read_text()


def test_missing_data_is_a_wrong_call(model_file, tmp_path):
    result = CliRunner().invoke(app, ["evaluate", str(tmp_path / "no"), "--model", str(model_file)])

    assert result.exit_code == 2
    assert "does not exist" in result.output
