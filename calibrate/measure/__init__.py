"""Play trials on workers, and keep them so that none is paid for twice."""
