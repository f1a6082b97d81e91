"""The claims that `observerd diagnose` blames for a wrong answer. That command raises these alerts."""

RULE = "diagnosed"
RULES = {RULE: "`observerd diagnose` traced a wrong answer to this claim."}
