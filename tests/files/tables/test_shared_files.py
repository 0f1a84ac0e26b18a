"""Other people's files give the published answers."""

import json

import numpy as np

from gdstudio.files.tables import load_dataset


def values_of(flag, args):
    return [args[place + 1] for place, arg in enumerate(args) if arg == flag]


def test_every_reference_case(shared):
    cases = json.loads((shared / "cases.json").read_text(encoding="utf-8"))
    cases = [case for case in cases if "--data" in case["args"]]
    assert cases
    for case in cases:
        args, expected = case["args"], case["expect"]
        path = shared / values_of("--data", args)[0]
        data = load_dataset(path, values_of("--x", args), *values_of("--y", args))
        assert data.rows == expected.get("rows", data.rows), case["name"]
        if "exact.theta" in expected and "--model" not in args:
            x_mean, y_mean = data.x.mean(axis=0), data.y.mean()
            slopes = np.linalg.lstsq(data.x - x_mean, data.y - y_mean)[0]
            theta = [y_mean - x_mean @ slopes, *slopes]
            np.testing.assert_allclose(theta, expected["exact.theta"], 1e-6, err_msg=case["name"])
