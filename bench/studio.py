"""The studio in Chromium: the bytes of its first load, and its longest tasks on a large schema and a large result."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from harness import Figure, Lab
from support.browser import Studio, chromium

LONGEST_TASK = 100


def longest_task(browser: Any, page: Any, title: str, work: Callable[[], object], target: int = 0) -> Iterator[Figure]:
    """On the page's main thread, from Chromium's own trace."""
    browser.start_tracing(page=page, categories=["disabled-by-default-devtools.timeline"])
    work()
    page.wait_for_timeout(300)
    events = json.loads(browser.stop_tracing())["traceEvents"]
    main = {(each["pid"], each["tid"]) for each in events if each.get("args", {}).get("name") == "CrRendererMain"}
    tasks = [each for each in events if each["name"] == "RunTask" and (each["pid"], each["tid"]) in main]
    yield Figure(f"Studio, longest task: {title}", max(task.get("dur", 0) for task in tasks) / 1000, target=target)


def scroll(page: Any, selector: str) -> None:
    """By small steps, and then by leaps to the end."""
    page.hover(selector)
    height = page.eval_on_selector(selector, "element => element.scrollHeight")
    for step in [120] * 30 + [height / 20] * 20:
        page.mouse.wheel(0, step)
        page.wait_for_timeout(30)


def type_and_erase(page: Any, label: str, text: str, found: str) -> None:
    page.focus(f"input[aria-label='{label}']")
    page.keyboard.type(text, delay=80)
    page.wait_for_selector(found)
    for _ in text:
        page.keyboard.press("Backspace", delay=80)


def click(page: Any, selector: str, shown: str) -> None:
    page.click(selector)
    page.wait_for_selector(shown)


def measure(lab: Lab) -> Iterator[Figure]:
    tables, rows = 5000 * lab.scale, 100_000
    with chromium() as browser:
        with lab.querent.serve("--db", lab.tables("mysql", tables).url) as api:
            studio = Studio(browser, api.base_url).sign_in()
            page = studio.page
            longest = partial(longest_task, browser, page)
            page.wait_for_selector("[role=treeitem]", timeout=300_000)
            yield Figure("Studio: first load, compressed", studio.bytes_loaded() / 1000, target=350, unit="KB")
            title = f"{tables:,} tables"
            yield from longest(f"{title}, scroll", partial(scroll, page, ".tree"), LONGEST_TASK)
            work = partial(type_and_erase, page, "Find a table or column", "pilot_fare", "[title^=pilot_fare]")
            yield from longest(f"{title}, filter", work, LONGEST_TASK)
            work = partial(click, page, "[aria-label^='Read the schema']", "[aria-label^='Read the schema']:enabled")
            yield from longest(f"{title}, arrival", work)
            yield from longest(f"{title}, diagram", partial(click, page, "a[title=Diagram]", ".edge"))

        with lab.querent.serve("--db", lab.events("mysql", rows).url) as api:
            studio = Studio(browser, api.base_url).sign_in()
            page = studio.page
            longest = partial(longest_task, browser, page)
            studio.run("SELECT * FROM events")
            title = f"{rows:,} rows"
            work = partial(click, page, "text=Run unlimited", f"[aria-rowcount='{rows + 1}']")
            yield from longest(f"{title}, arrival", work)
            yield from longest(f"{title}, scroll", partial(scroll, page, ".grid"), LONGEST_TASK)
            work = partial(type_and_erase, page, "Filter rows", "arrival", f"[aria-rowcount='{rows // 3 + 2}']")
            yield from longest(f"{title}, filter", work, LONGEST_TASK)
            work = partial(click, page, "[title='Sort by note']", "[role=status][aria-busy=false]")
            yield from longest(f"{title}, sort", work, LONGEST_TASK)
