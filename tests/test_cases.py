"""Published answers, through the command line."""

import json
from functools import reduce

import pytest

from gdstudio.cli import main

GERON = [4.21509616, 2.77011339]  # Hands-On Machine Learning, chapter 4


def check(capsys, arguments, expected, tolerance=1e-6):
    assert main(["run", *arguments, "--json"]) == 0, arguments
    results = json.loads(capsys.readouterr().out)
    for path, value in expected.items():
        found = reduce(dict.get, path.split("."), results)
        wanted = value if isinstance(value, str) else pytest.approx(value, rel=tolerance, abs=0)
        assert found == wanted, (arguments, path)


@pytest.mark.parametrize("area", ["core", "data"])
def test_shared_cases(area, shared, capsys, monkeypatch):
    monkeypatch.chdir(shared)
    cases = [c for c in json.loads((shared / "cases.json").read_text()) if c["area"] == area]
    assert cases
    for case in cases:
        check(capsys, case["args"], case["expect"], case["rtol"])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", {"exact.theta": GERON, "alpha_limit": 0.96851005, "status": "converged"}),
        ("--cost mse --alpha 0.1 --epochs 1000", {"theta": GERON, "steps": 1000}),
        ("--noise 0 --epochs 3000", {"theta": [4, 3], "status": "converged"}),
        ("--alpha 0.96 --epochs 3000", {"status": "converged"}),
        ("--alpha 0.98 --epochs 3000", {"status": "diverged"}),
        ("--alpha 1e6", {"status": "diverged"}),
        ("--alpha 1e-9", {"status": "unfinished"}),
        ("--variant mini-batch --batch-size 32 --epochs 5", {"steps": 20}),
    ],
)
def test_generated_cases(arguments, expected, capsys):
    check(capsys, arguments.split(), expected)
