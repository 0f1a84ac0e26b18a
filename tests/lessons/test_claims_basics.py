"""Lessons 1 to 4: the mountain, a line by hand, one update, and the learning rate."""

import numpy as np
import textbook
from claims import best_fit, claims, curvatures, falls, limit, moves, points, rises, scenes, zigzags
from pytest import approx


def mountain(point):
    x, y = point
    valley = np.exp(-((x - 7) ** 2) / 50 - (y - 3) ** 2 / 30)
    return 900 - 700 * valley + 200 * np.exp(-((x - 5) ** 2 + (y - 8) ** 2) / 5)


def slopes(run):
    return np.array([textbook.differences(mountain, theta) for theta in run.thetas[:-1]])


def errors(run, step):
    x, y = points(run)
    return textbook.design(x) @ run.thetas[step] - y


@claims
def test_01_1_the_valley_is_a_short_walk_away(scene):
    assert scene.view.blindfold and scene.run.costs[0] == approx(mountain(scene.settings.start))
    left, right, *_ = scene.view.zooms["contour"]
    walk = np.linspace(scene.settings.start, (7, 3), 11)
    assert np.hypot(*(walk[1] - walk[0])) < (right - left) / 12
    scene.reach(footsteps=tuple(map(tuple, walk[1:])))


@claims
def test_01_2_strides_shrink_with_the_slope(scene):
    assert scene.settings == scenes()["01_1"].setup.settings
    assert moves(scene.run) == approx(-scene.run.alpha * slopes(scene.run), abs=1e-7)
    strides = np.hypot(*moves(scene.run).T)[scene.run.costs[:-1] < 300]
    scene.answer(
        {
            "grow longer": rises(strides),
            "stay the same length": np.ptp(strides) < 0.1,
            "grow shorter": falls(strides),
        }
    )
    assert scene.run.status == "converged"


@claims
def test_01_3_the_rule_goes_against_the_gradient(scene):
    scene.says(r"\theta \leftarrow \theta - \alpha \nabla J")
    assert not scene.view.blindfold and falls(scene.run.costs)
    assert moves(scene.run) == approx(-scene.run.alpha * slopes(scene.run), abs=1e-7)


@claims
def test_01_4_a_stride_can_be_too_short_or_too_long(scene):
    scene.says("in # strides", scene.run.steps)
    for theta, (across, up) in zip(scene.run.thetas[:-1], moves(scene.run), strict=True):
        sideways = 1e-3 * np.array([-up, across])
        assert mountain(theta + sideways) == approx(mountain(theta - sideways), abs=1e-7)
    assert scene.run.cost > 600
    scene.reach(alpha=0.02)
    assert not scene.meets_goal(alpha=0.06) and not falls(scene.trying(alpha=0.06).costs)


@claims
def test_02_1_no_line_meets_every_point(scene):
    scene.says("the prediction minus the truth")
    assert scene.run.costs[0] == approx((errors(scene.run, 0) ** 2).mean() / 2)
    assert best_fit(scene.run)[1] > 0.1 and "residuals" in scene.view.layers


@claims
def test_02_2_the_cost_is_half_the_average_square(scene):
    scene.says(r"J = \frac{1}{2m} \sum e^2")
    scene.says("m is # points", scene.run.rows)
    assert scene.run.costs[0] == approx((errors(scene.run, 0) ** 2).sum() / (2 * scene.run.rows))
    scene.reach(start=(2, 2))


@claims
def test_02_3_raising_the_line_moves_its_point_right(scene):
    x = points(scene.run)[0][:, 0]
    intercept, slope = scene.settings.start
    raised = textbook.exact_line(x, intercept + slope * x + 1)
    shift = np.subtract(raised, scene.settings.start)[list(scene.view.pair)]
    right, up = shift > 1e-9
    scene.answer(
        {
            "Upwards": up and not right,
            "To the right": right and not up,
            "Up and to the right": right and up,
        }
    )


@claims
def test_02_4_the_goal_is_near_the_bottom(scene):
    scene.reach(start=(2.2, 1.9))
    assert not scene.meets_goal(start=(2.2, 2.1))


@claims
def test_02_5_descent_finds_the_best_line(scene):
    theta, lowest = best_fit(scene.run)
    for line, cost in ((theta, lowest), (scene.run.theta, scene.run.cost)):
        scene.says_about(r"\hat{y} = # + #x", *line)
        scene.says_about("a cost of #", cost)
    assert falls(scene.run.costs)


@claims
def test_03_1_the_errors_and_the_cost(scene):
    e = errors(scene.run, 0)
    scene.says("(#, #), (#, #) and (#, #)", *np.column_stack(points(scene.run)).flat)
    scene.says("θ₀ = θ₁ = #, so every prediction ŷ is #", *scene.settings.start)
    scene.says("are #, # and #", *e)
    scene.says(r"\frac{# + # + #}{2 \times #} = #", *e**2, scene.run.rows, scene.run.costs[0])


@claims
def test_03_2_the_gradient(scene):
    (x, y), e = points(scene.run), errors(scene.run, 0)
    gradient = textbook.differences(lambda t: textbook.cost(t, textbook.design(x), y), np.zeros(2))
    scene.says("At x = #, #, #, the errors are #, #, #", *x.flat, *e)
    scene.says_about("(e) = {#}", gradient[0])
    scene.says(r"\frac{-# - # - #}{#} = {#}", *-e * x[:, 0], len(e), (e * x[:, 0]).mean())
    sums = {"−33": -33, "−11": -11, "−10": -10, "11": 11}
    scene.answer({choice: gradient[1] == approx(value) for choice, value in sums.items()})
    assert (gradient < 0).all()


@claims
def test_03_3_the_step(scene):
    run, (x, y) = scene.run, points(scene.run)
    gradient = textbook.gradient(run.thetas[0], textbook.design(x), y)
    scene.says(r"θ is (#, #), the gradient $\nabla J$ is (#, #)", *run.thetas[0], *gradient)
    scene.says("α is #", run.alpha)
    scene.says("by # × # and # × #", run.alpha, -gradient[0], run.alpha, -gradient[1])
    scene.says_about("from # to #", *run.costs)
    places = {"(−0.5, −1.1)": (-0.5, -1.1), "(5, 11)": (5, 11), "(0.5, 1.1)": (0.5, 1.1)}
    scene.answer({choice: np.allclose(run.theta, place) for choice, place in places.items()})


@claims
def test_03_4_the_second_step(scene):
    assert scene.view.cursor == 1
    scene.says("from θ = (#, #)", *scene.run.thetas[1])
    scene.says_about("fall to #", scene.run.costs[2])


@claims
def test_03_5_no_single_step_reaches_the_minimum(scene):
    assert scene.run.steps == 1
    scene.reach(alpha=0.18)
    (across, up), (best, _) = moves(scene.run)[0], best_fit(scene.run)
    assert abs(across * best[1] - up * best[0]) / np.hypot(across, up) > 1


@claims
def test_04_1_too_small(scene):
    scene.says("α = #", scene.run.alpha)
    scene.says_about("After # steps the cost is still #", scene.run.steps, scene.run.cost)
    scene.says_about("lowest possible is #", best_fit(scene.run)[1])
    assert falls(scene.run.costs) and scene.supposing(epochs=10_000).status == "converged"


@claims
def test_04_2_a_zigzag_that_dies_away(scene):
    run, before = scene.run, scenes()["04_1"].setup.settings
    assert scene.settings == before.changed(alpha=run.alpha)
    scene.says("α is now #, # times as large", run.alpha, run.alpha / before.alpha)
    arrives = run.status == "converged"
    scene.answer(
        {
            "Glide smoothly in": arrives and not zigzags(run),
            "Zigzag, but get there": arrives and zigzags(run),
            "Fly off the map": not falls(run.costs),
        }
    )


@claims
def test_04_3_just_past_the_limit(scene):
    run, before = scene.run, scenes()["04_2"].setup.settings
    scene.says("α = # got there. Now nudge it up to α = #", before.alpha, run.alpha)
    scene.says_about("must stay below #", limit(run))
    wait = scene.supposing(epochs=5000).steps_to_one_percent
    earlier = scene.supposing(alpha=before.alpha, epochs=5000).steps_to_one_percent
    scene.answer(
        {
            "It gets there sooner": wait and wait < earlier,
            "It gets there later": wait and wait > earlier,
            "It never gets there": run.status == "diverged",
        }
    )
    assert zigzags(run) and rises(run.costs) and rises(np.hypot(*moves(run).T))


@claims
def test_04_4_each_step_multiplies_the_distance(scene):
    x, y = points(scene.run)
    curvature, bottom = (x**2).mean(), x[:, 0] @ y / (x**2).sum()
    scene.says("curvature #", curvature)
    scene.says(r"1 - #\alpha", curvature)
    scene.says("α = # (one step), # (bounces for ever) and # (diverges)", 0.1, 0.2, 0.21)
    for alpha, factor in {0.03: 0.7, 0.1: 0, 0.2: -1, 0.21: -1.1}.items():
        distances = scene.trying(alpha=alpha).thetas[:, 0] - bottom
        assert distances[1:] == approx(factor * distances[:-1], abs=1e-9)
    assert scene.trying(alpha=0.21).status == "diverged"


@claims
def test_04_5_the_quickest_rate_is_just_below_the_limit(scene):
    scene.reach(alpha=0.8)
    waits = {n / 100: scene.trying(alpha=n / 100).steps_to_one_percent for n in range(10, 96, 5)}
    assert 0.8 * limit(scene.run) < min(waits, key=waits.get) < limit(scene.run)
    gentle, steep = curvatures(scene.run)
    assert steep > 10 * gentle


@claims
def test_04_6_three_curves(scene):
    small, right, large = scene.runs
    assert small.alpha < right.alpha < limit(right) < large.alpha
    assert falls(small.costs) and small.steps_to_one_percent is None
    assert right.steps_to_one_percent < right.steps / 2 and rises(large.costs)
