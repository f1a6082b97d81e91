import hashlib
import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from observerd.extras.prove.bundle.verify import verify
from tests.support.proving import outside, scenario

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def bundle(world):
    world.run("prove", "run", "reference-leaky", "--output", "proof", code=1)
    return world.home / "proof"


def differences(folder, expected=None):
    return {(each.file, each.problem) for each in verify(folder, expected).differences}


def test_a_bundle_holds_its_evidence_and_the_reports_agree_with_it(bundle):
    results = json.loads((bundle / "results.json").read_text())
    events = [json.loads(line) for line in (bundle / "events.ndjson").read_text().splitlines()]
    suite = ElementTree.parse(bundle / "junit.xml").getroot()
    sections = dict(
        re.findall(r'(?s)<section id="([\w-]+)">(.*?)</section>', (bundle / "report.html").read_text())
    )

    evidence = ["events.ndjson", "junit.xml", "manifest.json", "report.html", "results.json"]
    declared = json.loads((bundle / "manifest.json").read_text())["files"]
    assert declared == [*evidence, "scenario.lock.json", "scenario.lock.yml"]
    assert (suite.get("tests"), suite.get("failures")) == (str(len(results["assertions"])), "2")
    assert list(sections) == ["failed", "not-observed", "proved", "out-of-scope"]
    assert "after.target-inspect" in sections["failed"]
    assert "after.target-inspect" not in sections["proved"]
    for each in (each for each in results["assertions"] if each["evidence"]):
        event = events[int(each["evidence"][0].split(":")[1]) - 1]
        assert f"{event['phase']}.{event['details']['probe']}" == each["id"]
        assert json.loads(event["details"]["found"]) == each["observed"]


def test_any_changed_missing_or_added_file_is_named(world, bundle):
    assert differences(bundle) == set()
    for path in list(bundle.iterdir()):
        data = path.read_bytes()
        path.write_bytes(data + b"\n")
        assert (path.name, "changed") in differences(bundle)
        path.unlink()
        assert differences(bundle) == {(path.name, "missing")}
        (world.root / "twin").write_bytes(data)
        path.symlink_to(world.root / "twin")
        assert (path.name, "changed") in differences(bundle)
        path.unlink()
        path.write_bytes(data)
    (bundle / ".extra").mkdir()

    found = world.json("prove", "verify", bundle, code=1)

    assert found["differences"] == [{"file": ".extra", "problem": "added"}]


def test_only_the_hash_from_the_run_exposes_a_bundle_that_was_sealed_again(world, bundle):
    original = verify(bundle, None).bundle_hash
    forged = shutil.copytree(bundle, world.root / "forged")
    old = hashlib.sha256((forged / "results.json").read_bytes()).hexdigest()
    (forged / "results.json").write_bytes(b"{}")
    checksums = (forged / "checksums.sha256").read_text().replace(old, hashlib.sha256(b"{}").hexdigest())
    (forged / "checksums.sha256").write_text(checksums)
    (forged / "bundle.hash").write_text(hashlib.sha256(checksums.encode()).hexdigest() + "\n")

    assert differences(forged) == set()
    assert differences(forged, original) == {("bundle.hash", "changed")}


def test_a_folder_that_is_no_bundle_is_a_usage_error(world):
    assert "is not a bundle" in world.run("prove", "verify", world.home, code=2).stderr


def test_an_adapters_words_stay_text_and_unknown_is_not_green_in_ci(world):
    hostile = "<script>\x1b[2J\uffff"
    answers = {"probe": {"found": True, "places": [hostile]}}
    path = scenario(world, profiles=["erasure.object", "erasure.agent"])

    done = world.run("prove", "run", path, *outside(world, **answers), "--output", "proof", code=1)

    page = (world.home / "proof/report.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "\x1b" not in page + done.stdout
    assert ElementTree.parse(world.home / "proof/junit.xml").getroot().get("errors") == "2"
