import json

import numpy as np
import pandas as pd
import pytest
from drawn import edges_of, figure, noisy, shape

from moneytrail.patterns.autoencoders.scoring import SHIPPED, Scorer
from moneytrail.patterns.autoencoders.union import Union
from moneytrail.patterns.training import corrections

# A hub with a ring around it: an analyst may well call it a sink.
WHEEL = shape([(0, i) for i in range(1, 7)] + [(i, i % 6 + 1) for i in range(1, 7)] + [(1, 0), (4, 0)])


def transfers(shapes, days=1):
    """Each shape's edges, dealt out over some days of one week."""
    rows = [
        (f"{number}-{a}", f"{number}-{b}", pd.Timestamp("2024-01-01") + pd.Timedelta(days=place % days), 100)
        for number, one in enumerate(shapes)
        for place, (a, b) in enumerate(edges_of(one))
    ]
    return pd.DataFrame(rows, columns=["sender", "receiver", "timestamp", "amount"])


def planted():
    rng = np.random.default_rng(0)
    return [noisy(one, rng) if n % 2 else one for n in range(3, 9) for one in figure(n).values()]


def test_train_reports_the_papers_experiment(workspace, cli):
    workspace.load(transfers(planted()))
    outcome = cli(workspace, "train", "--samples", 25, "--epochs", 2, "--format", "json")
    assert outcome.code == 0
    rows = {(row["models"], row["rule"]): row["planted"] for row in json.loads(outcome.out)}
    assert {models for models, _ in rows} == {"GCN", "SAGE", "GAT", "Directed (default)", "Indicators"}
    assert rows["Directed (default)", "calibrated"] > max(0.9, rows["Indicators", "highest"])
    assert "Separability chooses" in outcome.err
    page = (workspace.folder / "training.html").read_text()
    assert page.count('class="chart"') == 6
    assert "36 communities" in page
    assert "Table I" in page


def test_a_correction_outlives_reruns_and_is_learnt(workspace, cli):
    workspace.run(transfers([WHEEL, *planted()]))
    wheel = workspace.communities(account="0-0").iloc[0]
    assert wheel.gae_pattern != "sink"
    assert "no community 'C1'" in cli(workspace, "correct", "C1", "sink").err
    assert cli(workspace, "correct", wheel.id, "collector").code == 0
    assert cli(workspace, "correct", wheel.id, " Sink", "--note", "a payroll", "--by", "kim").code == 0

    workspace.run(window="month")  # replaces every community
    listed = workspace.corrections()
    assert listed[["number", "label", "superseded"]].to_numpy().tolist() == [[2, "sink", False], [1, "collector", True]]
    assert listed.loc[0, ["community", "by", "note"]].tolist() == [wheel.id, "kim", "a payroll"]
    stored, drawn = Union.of([corrections.read(workspace.db)["shape"][1], WHEEL]).fingerprints()
    assert stored == drawn

    assert workspace.train(paper=False, samples=1_000).attrs["adopted"]
    assert Scorer(workspace.folder / "models").version != Scorer(SHIPPED.parent).version
    workspace.run()
    assert workspace.communities(account="0-0").gae_pattern.tolist() == ["sink"]


def test_harmful_corrections_are_adopted_only_by_force(workspace):
    workspace.run(transfers([figure(n)["sink"] for n in range(4, 12)]))
    for community in workspace.communities().id:
        workspace.correct(community, "collector")
    marks = workspace.train(paper=False, samples=600)
    assert marks.corrections.tolist()[-1] > 0
    assert not marks.attrs["adopted"]
    assert not (workspace.folder / "models").exists()
    forced = workspace.train(samples=25, force=True)
    assert "was left out" in forced.attrs["findings"][0]
    assert Scorer(workspace.folder / "models").version != Scorer(SHIPPED.parent).version


def test_windows_shows_that_days_cut_patterns_apart(workspace):
    workspace.load(transfers([figure(6)["sink"]] * 5, days=3))
    day, week = workspace.windows(["week", "day", "7d"]).to_dict("records")
    assert [day[name] for name in ("window", "windows", "communities", "covered")] == ["day", 3, 0, 0]
    assert [week[name] for name in ("window", "windows", "sink", "covered", "agreement")] == ["week", 1, 5, 1, 1]
    assert workspace.query("MATCH (n:Community|Window) RETURN n").empty


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train"], "No transfers are loaded"),
        (["train", "--samples", 3], "from 25 to 100,000 samples"),
        (["windows", "fortnite"], "not a length of time"),
        (["correct", "C1", "sink"], "Nothing has been analysed"),
        (["correct", "C1", "spiral"], "no pattern 'spiral'"),
    ],
)
def test_mistakes_are_named(workspace, cli, arguments, message):
    outcome = cli(workspace, *arguments)
    assert outcome.code == 1
    assert message in outcome.err


def test_a_ledger_without_communities_is_refused(workspace, cli):
    workspace.load(transfers([shape([(0, 1)])]))
    assert "nothing to train on" in cli(workspace, "train").err
