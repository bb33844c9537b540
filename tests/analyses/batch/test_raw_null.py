import pytest


def test_a_raw_null_fails_only_the_rows_that_it_does_not_suit(rows):
    good, tiny, twice = rows("mean1,sd1,n1,mu\n6,2,16,0\n0,1e-9,16,0\n6,2,16,5\n", "units=raw&null_value=5")
    assert good["bayes_factor"] == pytest.approx(rows("t,n1\n2,16\n")[0]["bayes_factor"])
    assert "larger than 1e6" in tiny["problem"]
    assert "only once" in twice["problem"]
