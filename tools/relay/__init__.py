"""A loopback Messages API whose replies come from files, so that any model can be measured."""
