import random
from pathlib import Path

import pytest

from wordlab.errors import InputError
from wordlab.runs.composition import hydra_session, plain, read
from wordlab.runs.overrides import expand
from wordlab.runs.plan import make_plan, refuse_unused


def plan(*arguments):
    with hydra_session():
        request, unused = read("train", arguments), {}
        made = make_plan(plain("train", request.first), unused)
        refuse_unused(request.axes, [unused])
        return made


def test_the_defaults_are_filled_in():
    config = plan().config()
    assert (config["model"], config["objective"]) == ("cbow", "negative_sampling")
    assert config["corpus"]["dataset"] == "demo" and config["train"]["epochs"] >= 1
    assert list(config["evaluator"]) == ["analogy", "similarity"]


def test_the_default_objective_takes_options_without_being_named():
    assert plan("objective.negatives=7").objective.negatives == 7
    with pytest.raises(InputError, match="not an option of hierarchical_softmax"):
        plan("objective=hierarchical_softmax", "objective.negatives=10")


def test_classic_is_gensim_and_yields_to_overrides():
    config = plan("experiment=classic").config()
    expected = {"model.dim": 100, "model.window": 5, "model.dynamic_window": True, "model.vectors": "input"}
    expected |= {"model.center": False, "objective.negatives": 5, "objective.noise_exponent": 0.75}
    assert expected.items() <= config.items() and config["corpus"]["min_count"] == 5
    train = {"epochs": 5, "lr": 0.025, "min_lr": 1e-4, "subsample": 1e-3, "subsample_rule": "gensim"}
    assert train.items() <= config["train"].items()
    other = plan("model.dim=7", "experiment=classic", "model=cbow", "objective=hierarchical_softmax")
    assert (other.name, other.model.dim, other.model.gradient) == ("cbow hierarchical_softmax", 7, "whole")


def test_outside_plugins_compose_and_a_broken_one_fails_alone(outside):
    made = plan("model=toy", "model.dim=3")
    assert made.model.dim == 3 and made.objective is None
    with pytest.raises(InputError, match="toy takes no objective"):
        plan("model=toy", "objective.negatives=3")
    with pytest.raises(Exception, match=r"'broken' from outside .* failed to import"):
        plan("model=broken")


@pytest.mark.parametrize(
    "text",
    [
        "语料 库/新闻.txt",
        "a=b, (c) [d] é~",
        "007",
        "true",
        "???",
        "${oc.env:HOME}",
        "\\${x}\\",
        'it\'s "x"',
        "range(3)",
    ],
)
def test_text_arrives_as_typed(text):
    made = plan(f"corpus.path={text}", f"output={text}", f"tracking.experiment={text}")
    assert (made.corpus.path, made.output, made.tracking.experiment) == (text, Path(text).absolute(), text)


def test_any_mix_of_special_characters_arrives_as_typed(outside):
    rng, pieces = random.Random(0), [*"\\${}'\",=:[]() 中\t#", "${", "\\\\"]
    text = "x" + "".join(rng.choices(pieces, k=600))
    assert plan("model=toy", f"model.label={text}").model.label == text


def test_hydra_habits_still_work(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    made = plan("+experiment=classic", "++model.dim=9", "corpus.path='a b'", "output=~/m", "train.lr=1e-2")
    assert (made.model.dim, made.corpus.path, made.output, made.settings.lr) == (
        9,
        "a b",
        Path("/home/me/m"),
        0.01,
    )


def test_hydras_folder_options_stand_for_output():
    assert plan("hydra.run.dir=结果 1").output == Path("结果 1").absolute()


def test_a_glob_stands_for_plugins_alone():
    with hydra_session():
        names = [each.value for each in expand("objective", "glob(*,exclude=least*)", True)]
    assert {"negative_sampling", "softmax"} <= set(names) and not {"default", "none"} & set(names)


def test_commas_split_text_in_a_sweep_unless_they_belong_to_it(cli):
    Path("a,b.txt").touch()
    with hydra_session():
        for value, expected in [
            ("甲 1,乙=2", ["甲 1", "乙=2"]),
            ("a,b.txt", ["a,b.txt"]),
            (r"a\,b,'c,d'", ["a,b", "c,d"]),
        ]:
            assert [each.value for each in expand("corpus.path", value, True)] == expected
        assert [each.value for each in expand("train.seed", "range(1,4)", True)] == ["1", "2", "3"]
        assert len(expand("output", "a,b", True)) == 1


@pytest.mark.parametrize(
    "value", ["[analogy,similarity]", "analogy,similarity", "[analogy, similarity]", "[default,analogy]"]
)
def test_spellings_of_several_evaluators(value):
    made = plan(f"evaluator={value}", "evaluator.analogy.path=问题.txt")
    assert {name: each.path for name, each in made.evaluators.items()} == {
        "analogy": "问题.txt",
        "similarity": None,
    }


def test_an_option_for_an_evaluator_that_does_not_run_is_refused():
    assert plan("evaluator=similarity", "evaluator.path=x").evaluators["similarity"].path == "x"
    with pytest.raises(InputError, match="analogy does not run"):
        plan("evaluator=similarity", "evaluator.analogy.path=x")


def test_an_experiment_file_of_the_users_own(cli):
    text = "defaults:\n  - classic\n  - override /model: cbow\n  - _self_\nmodel:\n  dim: 7\n  window: ${model.dim}\n"
    Path("我的 实验.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    made = plan("experiment=我的 实验.yaml")
    assert (made.name, made.model.dim, made.model.window) == ("cbow negative_sampling", 7, 7)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model:\n  dimm: 3", "Did you mean 'dim'"),
        ("model: cbow", "override /model"),
        ("a: [", "Cannot read"),
        ("", "it is empty"),
        ("modle: {}", "'model'"),
    ],
)
def test_mistakes_in_an_experiment_file_are_named(cli, text, message):
    Path("mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        plan("experiment=mine.yaml")


@pytest.mark.parametrize(("preset", "model"), [("classic", "skipgram"), ("best", "cbow"), ("reviews", "pv_dbow")])
def test_a_preset_brings_its_model_and_yields_to_another(preset, model):
    assert plan(f"experiment={preset}").config()["model"] == model
    assert plan(f"experiment={preset}", "model=pv_dm", "model.vectors=input").config()["model"] == "pv_dm"
