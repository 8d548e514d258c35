"""The home page offers these made-up texts for a visitor to try."""

SAMPLES = {
    "A reaction to the news": (
        "I just read about the flood in the valley and I can't stop thinking about the families who lost their homes. "
        "One woman said she had twenty minutes to decide what to carry out. What would I even take? It makes me angry "
        "that the town asked for a higher wall three years ago and was told there was no money. These people did "
        "nothing wrong, and now their children are sleeping in a school gym. I sent a little to the relief fund, but "
        "it feels like nothing. I hope the cameras don't leave before the help arrives."
    ),
    "A late-night diary": (
        "It is nearly two and I should be asleep, but my head won't stop. I keep going over what I said at dinner and "
        "whether it came out wrong. Probably nobody noticed. The report is due on Thursday and I have written one "
        "paragraph, which I hate. Instead I spent the evening reading about how octopuses dream, and then tried to "
        "work out a song on the guitar that I only half remember. Sometimes I think I would be happiest in a small "
        "house by the sea with a pile of books and no phone. Then I remember that I get lonely after two days. I "
        "should call my sister. I will do it tomorrow, after the report, if I ever start the report."
    ),
    "Plans for the weekend": (
        "This weekend is going to be great! On Friday the whole team is coming over after practice, so I already did "
        "the shopping and made a list of who brings what. Saturday I get up at six to run, then I help my parents "
        "paint their kitchen, and in the evening there is a party at my friend's new place. I love meeting new "
        "people, and she says half the street is invited. On Sunday I want to finish my assignments early so that I "
        "can go to the game without worrying. People ask me how I have the energy, but honestly I get bored when I "
        "sit still, and being around my friends always puts me in a good mood."
    ),
}
