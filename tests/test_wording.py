from predictor.scoring.wording import meaning, summary

SIGNAL = {"r": 0.2, "low": 0.1, "high": 0.3, "words": 100, "demographics": False}
CHANCE = {**SIGNAL, "low": -0.01}


def test_only_a_lean_with_a_measured_signal_is_put_into_words():
    scores = {
        "openness": {"lean": 88, "band": "high", "correlation": SIGNAL},
        "stability": {"lean": 2, "band": "low", "correlation": SIGNAL},
        "extraversion": {"lean": 50, "band": "middle", "correlation": SIGNAL},
        "fantasy": {"lean": 99, "band": "high", "correlation": CHANCE},
    }
    assert "leans toward low emotional stability and high openness. The signal is faint" in summary(scores, False)
    assert "no strong lean" in summary({"extraversion": scores["extraversion"]}, False)
    assert "no measured signal" in summary({"fantasy": scores["fantasy"]}, False)
    assert meaning("stability", "low", SIGNAL, False).endswith("people who worry easily.")
    assert meaning("fantasy", "high", CHANCE, False) == "This text cannot tell."
