"""Has a model read turns, in calls of bounded size."""
