"""The evidence of a run, as a folder that can be reviewed and verified offline."""
