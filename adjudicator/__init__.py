"""All that calls a model: back ends, the budget, probes and verdicts."""
