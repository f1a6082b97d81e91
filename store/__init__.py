"""Records, schema, migrations and queries: the only package that speaks SQL."""
