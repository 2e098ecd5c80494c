"""Results as JUnit XML, which CI systems show."""

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from ops_app.validation.engine.results import CaseResult, overall

TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_report(name: str, results: Sequence[CaseResult]) -> bytes:
    if overall(result.status for result in results) == "skipped":
        # A report of nothing but skips would show as green.
        results = [*results, CaseResult(name, "opatlas", "error", "no case was compared")]
    counts = Counter(result.status for result in results)
    totals = {
        "name": name,
        "tests": str(len(results)),
        "failures": str(counts["failed"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for result in results:
        group = f"{result.op} (simulation)" if result.simulated else result.op
        test = ElementTree.SubElement(
            suite, "testcase", name=result.name, classname=group, time=f"{result.seconds:.3f}"
        )
        if result.status in TAGS:
            lines = result.explain()
            detail = ElementTree.SubElement(test, TAGS[result.status], message="".join(lines[:1]))
            detail.text = "\n".join(lines)
    text = ElementTree.tostring(root, "unicode")
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_IN_XML.sub("\ufffd", text).encode()
