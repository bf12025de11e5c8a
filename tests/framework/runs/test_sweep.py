import shutil
from pathlib import Path

import pytest
from command_line import BARE, SMALL

import wordlab
from wordlab.runs import sweep
from wordlab.runs.composition import hydra_session, read


def planned(*arguments, multirun=True):
    with hydra_session():
        return sweep.plan_sweep(read("train", arguments, multirun))


def statuses(result):
    return [word for word in result.out.split() if word in ("finished", "failed", "reused")]


def test_a_parent_run_has_children_named_by_what_varies(cli, store):
    grid = ("objective=negative_sampling,hierarchical_softmax", "-m", "model.vectors=input,sum")
    result = cli("train", *SMALL, "experiment=classic", *grid, "evaluator=none", "output=网格 ${x}", *store.overrides)
    assert result.status == 0 and "Skipped objective=hierarchical_softmax model.vectors=sum" in result.err
    runs = store.runs()
    parent = runs.pop("sweep objective model.vectors")
    assert sorted(runs) == [
        "objective=hierarchical_softmax model.vectors=input",
        "objective=negative_sampling model.vectors=input",
        "objective=negative_sampling model.vectors=sum",
    ]
    assert {run.data.tags["mlflow.parentRunId"] for run in runs.values()} == {parent.info.run_id}
    assert {run.info.status for run in (parent, *runs.values())} == {"FINISHED"}
    assert sorted(path.name for path in Path("网格 ${x}").glob("[!.]*")) == [n.replace(" ", ",") for n in sorted(runs)]


def test_failed_jobs_are_marked_and_the_others_go_on(cli, store, outside):
    grid = ("model=toy", "model.fate=raise,finish", "corpus.path=missing,text.txt", "evaluator=none")
    result = cli("train", "-m", *grid, *store.overrides)
    assert result.status == 1 and statuses(result) == ["failed", "failed", "failed", "finished"]
    assert "a bug in the plugin" in result.err and "3 of 4 jobs failed" in result.err
    assert sorted(run.info.status for run in store.runs().values()) == ["FAILED"] * 4 + ["FINISHED"]


def test_ctrl_c_ends_the_sweep(cli, store, outside):
    result = cli("train", "-m", *SMALL, "model=toy", "model.fate=interrupt,finish", *store.overrides)
    assert result.status == 130 and [run.info.status for run in store.runs().values()] == ["KILLED"] * 2


def test_options_apply_to_the_jobs_that_have_them(outside):
    made = planned("model=skipgram,toy", "model.dim=5,6", "objective.negatives=1,2")
    assert [plan.name for plan in made.plans][3:] == [
        "model=skipgram model.dim=6 objective.negatives=2",
        "model=toy model.dim=5",
        "model=toy model.dim=6",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["model.dim=4,0"], "too small"),
        (["train.seed=1,2", "model.combine=sum"], "not an option of cbow"),
        (["objective=hierarchical_softmax", "model.vectors=sum,mean"], "No job"),
        (["train.seed=1,2", "corpus.path=-"], "only once"),
        (["train.lr=interval(0,1)"], "no values"),
    ],
)
def test_a_mistake_stops_the_sweep_before_any_job(cli, arguments, message):
    result = cli("train", "-m", *BARE, *arguments)
    assert result.status == 1 and message in result.err and not Path("outputs").exists()


def test_finished_jobs_are_skipped_on_request_while_nothing_has_changed(cli):
    def again(*more):
        return statuses(cli("train", "-m", *BARE, "train.seed=1,2", *more))

    skip = "run.skip_finished=true"
    assert again("output=a") == again("output=a") == ["finished", "finished"]
    shutil.rmtree("a/train.seed=1")
    assert again("output=a", skip) == ["finished", "reused"]
    wordlab.train("text.txt", epochs=1).save("a/train.seed=2")
    assert again("output=a", skip) == ["reused", "finished"]
    assert again("output=a", skip, "model.dim=9") == again(skip) == ["finished", "finished"]
    assert again(skip) == ["reused", "reused"]
    Path("text.txt").write_text("a b c " * 20)
    assert again(skip) == ["finished", "finished"]


def test_every_job_has_its_own_folder_inside_the_sweeps(outside):
    made = planned("model=toy", f"model.label=a/b,a_b,A_b,../..,{'长' * 300}")
    assert len({plan.output.name.casefold() for plan in made.plans}) == 5
    assert all(plan.output.parent == made.folder and len(plan.output.name.encode()) < 255 for plan in made.plans)


def test_a_ready_sweep_needs_no_flag_and_can_be_narrowed():
    assert len(planned("experiment=objectives", multirun=False).plans) == 4
    assert [plan.model.dim for plan in planned("experiment=dimension", "model.dim=3,4", multirun=False).plans] == [3, 4]
    assert [plan.model.window for plan in planned("experiment=window").plans] == [1, 2, 5, 10, 15]


@pytest.mark.parametrize(("more", "threads"), [([], 4), (["hydra.launcher.n_jobs=2"], 6), (["train.threads=5"], 5)])
def test_parallel_jobs_divide_the_cores(monkeypatch, more, threads):
    monkeypatch.setattr(sweep, "usable_cores", lambda: 12)
    made = planned("hydra/launcher=joblib", "hydra.launcher.n_jobs=8", "train.seed=1,2,3", *more)
    assert [plan.settings.threads for plan in made.plans] == [threads] * 3


def test_a_worker_that_dies_fails_its_own_job_alone(cli, outside):
    from joblib.externals.loky import get_reusable_executor

    launcher = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
    result = cli("train", "-m", *BARE, *launcher, "model=toy", "model.fate=die,finish", "output=a")
    get_reusable_executor().shutdown()
    assert result.status == 1 and statuses(result)[0] == "failed" and "1 of 2 jobs failed" in result.err
    assert wordlab.load("a/model.fate=finish").config["model"]["name"] == "toy"
