"""The results as a page for people and as JUnit XML for CI."""

import re
from pathlib import Path
from xml.etree import ElementTree

import jinja2

from observerd.base.display import escape
from observerd.extras.prove.results import Results

# JUnit has no "unknown", and CI servers show a skipped test as fine.
_JUNIT_TAGS = {"FAIL": "failure", "ERROR": "error", "UNKNOWN": "error", "SKIP": "skipped"}
_JUNIT_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def html(results: Results, description: str) -> str:
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Template(
        source,
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: escape(value) if type(value) is str else value,
    )
    return str(template.render(results=results, description=description))


def junit(results: Results) -> bytes:
    suite = ElementTree.Element("testsuite", name=_xml(results.scenario), tests=str(len(results.assertions)))
    for assertion in results.assertions:
        case = ElementTree.SubElement(suite, "testcase", classname=assertion.profile, name=_xml(assertion.id))
        if tag := _JUNIT_TAGS.get(assertion.status):
            ElementTree.SubElement(case, tag, type=assertion.status, message=_xml(assertion.message))
    for count, tag in _JUNIT_COUNTS.items():
        suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(suite)
    return bytes(ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True)) + b"\n"


def _xml(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", escape(text))
