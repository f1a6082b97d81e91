from tools.observer_bench import context
from tools.observer_bench.generator import Session, fill


def test_generated_turns_are_all_counted_and_hold_no_unknown_record(world):
    written = sum(
        fill(Session(world.home, world.root, seed, progress=seed == 0), 400_000) for seed in range(2)
    )
    observed = world.json("observe")
    assert (observed["turns"], observed["unknown_records"], observed["findings"]) == (written, {}, 0)


def test_the_context_benchmark_fails_a_request_over_the_bound(monkeypatch, capsys):
    monkeypatch.setattr(context, "MAX_TOKENS", 1_000)
    assert not context.run([20_000])
    assert capsys.readouterr().out.count("| 20,000 |") == 2
