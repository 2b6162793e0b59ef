"""An invented year of a small Portuguese bank, written without sight of the detectors.

Every name, account and booking is made up. The labels in truth.csv are the generator's own: they record what it
planted, after published typologies, and no investigator confirmed them.
"""
