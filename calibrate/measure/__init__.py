"""Turn trials into clear rates and verdicts."""
