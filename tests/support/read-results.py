#!/usr/bin/python3
"""Usage: read-results.py junit FILE | read-results.py ktap FILE LINUX-SOURCE

Prints "STATUS NAME" for each test, as other people's parsers see it: junitparser, or the kernel's
own parser of KTAP. Fails if the parser finds fault with the file.
"""
import contextlib
import inspect
import io
import re
import sys


def read_junit(path):
    from junitparser import JUnitXml

    (suite,) = JUnitXml.fromfile(path)
    declared = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert declared == (suite.tests, suite.failures, suite.errors, suite.skipped), declared
    for case in suite:
        name = "/".join(filter(None, [case.classname[len("perfidy.") :], case.name]))
        yield (case.result[0].type if case.result else "pass"), name


def read_ktap(path, linux):
    sys.dont_write_bytecode = True
    sys.path.insert(0, linux + "/tools/testing/kunit")
    with contextlib.redirect_stdout(io.StringIO()) as report, open(path) as lines:
        import kunit_parser
        import kunit_printer

        # Newer parsers are told where to print.
        takes_printer = "printer" in inspect.signature(kunit_parser.parse_run_tests).parameters
        run = kunit_parser.parse_run_tests(lines, *[kunit_printer.stdout] * takes_printer)
    assert run.counts.errors == 0 and run.expected_count == len(run.subtests), report.getvalue()
    # The parser knows only SKIP. These are the directives of Documentation/dev-tools/ktap.rst.
    with open(path) as lines:
        directives = set(re.findall(r"^(?:not )?ok [^#\n]*# ([A-Z]+)\b", lines.read(), re.M))
    assert directives <= {"SKIP", "TODO", "XFAIL", "TIMEOUT", "ERROR"}, directives
    words = {"SUCCESS": "pass", "FAILURE": "fail", "SKIPPED": "skip"}
    for test in run.subtests:
        yield words[test.status.name], test.name


for status, name in list({"junit": read_junit, "ktap": read_ktap}[sys.argv[1]](*sys.argv[2:])):
    print(status, name)
