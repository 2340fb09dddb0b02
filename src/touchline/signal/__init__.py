"""Array maths with no sport in it."""
