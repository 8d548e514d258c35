from inkling.core.wording import meaning, summary

SIGNAL = {"r": 0.35, "low": 0.2, "high": 0.5, "words": 100, "demographics": False, "writing": ["letters"]}
CHANCE = {**SIGNAL, "low": -0.01}


def described(**traits):
    return {
        trait: {"lean": lean, "band": band, "correlation": measured, "meaning": meaning(trait, band, measured)}
        for trait, (lean, band, measured) in traits.items()
    }


def test_only_a_lean_with_a_measured_signal_is_put_into_words():
    scores = described(
        openness=(88, "high", SIGNAL),
        stability=(2, "low", SIGNAL),
        extraversion=(50, "middle", SIGNAL),
        fantasy=(99, "high", CHANCE),
    )
    assert "leans toward low emotional stability and high openness. The signal is faint" in summary(scores)
    assert "no strong lean" in summary({"extraversion": scores["extraversion"]})
    assert "no measured signal" in summary({"fantasy": scores["fantasy"]})
    assert scores["stability"]["meaning"].endswith("people who worry easily.")
    assert scores["fantasy"]["meaning"] == "This text cannot tell."
