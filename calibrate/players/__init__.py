"""`players`: what telemetry alone says of the levels and of the people who played them."""
