"""The checks of test_page.sh, which has written night/report.html and evil/report.html."""
import base64
import json
import pathlib
import re
import traceback

from browser import Browser

NIGHT, EVIL = "night/report.html", "evil/report.html"
SUMMARY = json.loads(pathlib.Path("night/summary.json").read_text())
CHECKS = []


def check(function):
    CHECKS.append(function)


def same(seen, expected):
    assert seen == expected, f"{seen!r} is not {expected!r}"


def finding(oracle):
    number, entry = next((number, entry) for number, entry in enumerate(SUMMARY["findings"], 1)
                         if entry["oracle"] == oracle)
    return f"#finding-{number}", entry, pathlib.Path("night/findings", entry["name"])


def loads_only_itself(browser):
    same(len(browser.heard("Network.requestWillBeSent")), 1)
    same(browser.heard("Log.entryAdded"), [])
    same(browser.each("script, img, link, iframe, object, [src], [onerror]"), [])


def contrast(browser, selector):
    """The least among those elements, as WCAG defines it."""
    def luminance(colour):
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    pairs = browser.each(selector, """{
        let back = e;
        while (getComputedStyle(back).backgroundColor == 'rgba(0, 0, 0, 0)') back = back.parentElement;
        return [getComputedStyle(e).color, getComputedStyle(back).backgroundColor]; }""")
    return min(max(a / b, b / a) for a, b in (map(luminance, pair) for pair in pairs))


@check
def it_is_whole_without_scripts_or_other_files(browser):
    browser.show(NIGHT)
    loads_only_itself(browser)
    same(browser.each("h1"), ["2 new findings"])
    same(browser.each("section", "e.id"), ["new", "known", "progress", "claims", "skipped"])
    same(set(browser.each("a", "!!document.querySelector(e.getAttribute('href'))")), {True})
    same(dict(browser.each(".bar", "[e.firstChild.textContent, e.lastChild.textContent]")),
         {name: f"{count:,}" for name, count in SUMMARY["claims"].items()})


@check
def a_wrong_number_has_its_promise_numbers_and_reproducer(browser):
    browser.show(NIGHT)
    card, entry, folder = finding("time.order")
    seen = re.search(r"seen: (-\d+)", (folder / "report.txt").read_text())[1]
    same(browser.each(f"{card} .promise"), ["running <= enabled, and neither is negative"])
    assert "perf_event_open(2)" in browser.each(f"{card} cite")[0]
    expected, wrong = browser.each(f"{card} .numbers dd")
    assert expected.endswith("at least 0") and seen in wrong
    assert "{shown} of {runs} runs".format(**entry["program_rate"]) in browser.each(f"{card} .evidence")[0]
    same(browser.each(f"{card} .reproducer pre", "e.checkVisibility() && e.textContent"),
         [(folder / "repro.c").read_text()])
    same(browser.each(f"{card} .mail pre"), [(folder / "report.txt").read_text()])


@check
def its_timeline_follows_the_task_and_the_event(browser):
    browser.show(NIGHT)
    card, entry, _ = finding("time.order")
    same(browser.each(f"{card} thead .actor, {card} thead .event"), ["t0", "t1", "e0"])
    same(len(browser.each(f"{card} tbody tr")), entry["operations"])
    same(browser.each(f"{card} .change"),
         ["e0 enabled", "t1 runnable", "t1 stopped", "e0 disabled", "e0 enabled"])
    assert "enabled=-" in browser.each(f"{card} tr.failed:last-child")[0]
    same(browser.each(f"{card} .failed .lane", "getComputedStyle(e, '::after').borderLeft.split(' rgb')[0]"),
         ["4px solid", "1px solid", "4px solid"])


@check
def a_crash_has_its_program_and_the_kernels_report(browser):
    browser.show(NIGHT)
    card, entry, _ = finding("kernel.crash")
    same(len(browser.each(f"{card} tbody code")), entry["operations"])
    same(browser.each(f"{card} tr.failed"), [entry["title"]])
    assert "RIP: " in browser.each(f"{card} .crash pre")[0]


@check
def the_plots_draw_the_history(browser):
    browser.show(NIGHT)
    same(browser.each("figure", "e.id"),
         ["plot-blocks", "plot-situations", "plot-programs", "plot-perf_calls"])
    top = browser.each("#plot-blocks text")[2]
    height = browser.each("#plot-blocks polyline", "e.getBBox().height")[0] / 1000
    drawn = height * float(top.replace("k", "e3"))
    assert abs(drawn / SUMMARY["history"][-1]["blocks"] - 1) < 0.01, drawn
    assert min(browser.each("polyline", "e.getBoundingClientRect().width")) > 200
    same(len(browser.each("#plot-blocks .mark")), 2)


@check
def it_can_be_read_in_light_and_dark(browser):
    papers = []
    for scheme in ("light", "dark"):
        browser.show(NIGHT, scheme=scheme)
        papers += browser.each("body", "getComputedStyle(e).backgroundColor")
        assert contrast(browser, "h1, h3 span, a, dt, dd, pre, th, samp, .aside, .change") >= 4.5
    assert papers[0] != papers[1]


@check
def it_fits_a_phone(browser):
    for page in (NIGHT, EVIL):
        browser.show(page, width=360)
        browser.each("details", "e.open = true")
        same(browser.value("document.documentElement.scrollWidth"), 360)


@check
def it_prints_on_white_with_nothing_cut_off(browser):
    browser.show(NIGHT, width=700, scheme="dark", media="print")
    same(browser.each("body", "getComputedStyle(e).backgroundColor"), ["rgb(255, 255, 255)"])
    same(set(browser.each("[open] > pre", "e.scrollHeight - e.clientHeight + e.scrollWidth - e.clientWidth")),
         {0})
    assert base64.b64decode(browser.call("Page.printToPDF")["data"]).startswith(b"%PDF")


@check
def hostile_text_stays_text_even_with_scripts_on(browser):
    browser.show(EVIL, scripts=True)
    loads_only_itself(browser)
    shown = ('</pre></title><script>document.title="owned"</script><img src=x.png> &amp; "q" '
             r"\x1b[31m\x07 \xe2\x80\xae")
    same(browser.value("document.title"), f"2 new findings - perfidy {shown}")
    same(browser.each(".new .title"), [shown, shown])
    assert shown in browser.each(".crash pre")[0]
    assert browser.each(".mail pre")[0].endswith(shown + r" \xff\xc0\x80\xed\xa0\x80 \x00 end" "\n")
    assert "\ufffd" not in browser.value("document.body.textContent")


with Browser() as chromium:
    for count, one in enumerate(CHECKS, 1):
        try:
            one(chromium)
            print(f"ok {count} - {one.__name__.replace('_', ' ')}")
        except (AssertionError, IndexError, ValueError):
            print(f"not ok {count} - {one.__name__.replace('_', ' ')}")
            print(re.sub("(?m)^", "# ", traceback.format_exc()))
