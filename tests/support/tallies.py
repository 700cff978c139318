def counts(telemetry, by="level"):
    """Clears and attempts, by level or by other columns."""
    sums = telemetry.tallies.groupby(by, sort=False)[["clears", "attempts"]].sum()
    return {name: (clears, attempts) for name, clears, attempts in sums.itertuples()}
