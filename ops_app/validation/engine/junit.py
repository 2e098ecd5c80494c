"""Results as JUnit XML, which CI systems show."""

import re
from collections import Counter
from collections.abc import Iterable
from xml.etree import ElementTree

from ops_app.validation.engine.results import CaseResult, Status, overall

TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_report(name: str, results: Iterable[CaseResult]) -> bytes:
    """Takes the results one at a time, as ten thousand of them would fill a gigabyte."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite")
    counts: Counter[Status] = Counter()
    seconds = 0.0
    for result in results:
        suite.append(_test_case(result))
        counts[result.status] += 1
        seconds += result.seconds
    if overall(counts) == "skipped":  # a report of nothing but skips would show as green
        suite.append(_test_case(CaseResult(name, "opatlas", "error", "no case was compared")))
        counts["error"] += 1
    root.attrib = suite.attrib = {
        "name": name,
        "tests": str(counts.total()),
        "failures": str(counts["failed"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
        "time": f"{seconds:.3f}",
    }
    text = ElementTree.tostring(root, "unicode")
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_IN_XML.sub("\ufffd", text).encode()


def _test_case(result: CaseResult) -> ElementTree.Element:
    group = f"{result.op} (simulation)" if result.simulated else result.op
    test = ElementTree.Element(
        "testcase", name=result.name, classname=group, time=f"{result.seconds:.3f}"
    )
    if result.status in TAGS:
        lines = result.explain()
        detail = ElementTree.SubElement(test, TAGS[result.status], message="".join(lines[:1]))
        detail.text = "\n".join(lines)
    return test
