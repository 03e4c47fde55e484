import io

import pytest
from matplotlib.figure import Figure
from support.projects import Shop, rows

import axcal


def drawn(plot):
    figure = Figure()
    ax = figure.subplots()
    assert plot(ax) is ax
    figure.savefig(io.BytesIO(), dpi=20)
    return [text.get_text() for text in (*ax.texts, *ax.get_xticklabels())]


def test_each_plot_draws_the_result_on_the_given_axes(tmp_path):
    shop = Shop(tmp_path, rows(20, 20), degradations=["figure_far"], repeats=1)
    shop.set(judges=shop.config["judges"] | {"words": {"kind": "overlap", "threshold": 0.5}})
    result = axcal.certify(shop, quiet=True)
    assert "✕ fail" in drawn(lambda ax: result.plot_checks(ax, judge="mine"))
    assert "real\n1.00 ✓" in drawn(lambda ax: result.plot_ladder(ax, judge="mine"))
    assert drawn(lambda ax: result.plot_confusion(ax, judge="mine"))[:4] == [
        "✓ 20",
        "0",
        "0",
        "✓ 20",
    ]
    assert {"mine", "words"} <= set(drawn(result.plot_degradations))
    assert any("words" in text for text in drawn(result.plot_cost))
    with pytest.raises(axcal.InputError, match="did you mean 'mine'"):
        result.plot_checks(judge="mime")


def test_names_are_not_read_as_formulas():
    broken = r"$\frac{$"
    table = [{broken: label, "h": label} for label in (broken, "b", "c")]
    assert broken in drawn(axcal.agree(table, judge=broken, human="h").plot_confusion)
