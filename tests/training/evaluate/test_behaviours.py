import numpy as np
import pytest

from training.data import marked, seed
from training.data.examples import text_key
from training.evaluate.behaviours import Suite
from training.evaluate.gate import check_behaviours

PLEAS = {"report": 25, "missing": 25, "waiting": 25, "terse": 25, "supplies": 25, "form": 25}
KINDS = PLEAS | dict.fromkeys(["offer", "advice", "news", "prayer", "joke", "safe"], 25)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = tmp_path_factory.mktemp("suite") / "suite.tsv"
    rows = [f"{kind}\t{kind} {n} ." for kind, count in KINDS.items() for n in range(count)]
    path.write_text("\n".join(["kind\ttext", *rows]))
    suite = Suite(path)

    def results(is_wrong=lambda text: False):
        flags = [(text.lower().split()[0] in PLEAS) != is_wrong(text) for text in suite.texts]
        return suite.results(np.array(flags))

    return results


def missing(count):
    return lambda text: text.lower().startswith(tuple(f"form {n} " for n in range(count)))


def failed(found):
    return [behaviour.name for behaviour in found.behaviours if not behaviour.passed]


def test_each_fault_fails_its_own_behaviour(results):
    assert failed(results()) == failed(results(missing(1))) == []
    assert failed(results(missing(2))) == ["finds filled-in forms"]
    assert failed(results(lambda text: text.startswith("joke"))) == ["dismisses jokes"]
    assert failed(results(lambda text: "geo:" in text)) == ["keeps pleas with an added position"]


def test_the_gate_refuses_a_head_that_loses_a_behaviour(results):
    [check] = check_behaviours(results(missing(3)), [results()])
    assert not check.passed
    assert check.finding.startswith("It no longer finds filled-in forms: 3 of 25")


def test_an_old_weakness_may_stay_but_cannot_grow_step_by_step(results):
    first, live = results(missing(5)), results(missing(6))
    assert check_behaviours(live, [first])[0].passed
    assert not check_behaviours(results(missing(7)), [first, live])[0].passed


def test_a_head_for_another_task_is_not_held_to_the_suite(results):
    other = results(lambda text: text.lower().split()[0] in PLEAS)
    assert check_behaviours(other, [other]) == []


def test_no_head_is_trained_on_the_suite():
    trained = {text_key(e.text) for e in marked.load().train + seed.load().train}
    assert not trained & set(map(text_key, Suite().texts))
