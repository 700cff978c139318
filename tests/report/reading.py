"""Names that must stay text, and ways to read the page."""

MARKUP = '</script></svg><img src=x onerror="window.ran=1"><!--'
MATHS = "$\\nope{$ {{7*7}} 跳\x07"
LEVELS = "#level-table tbody td:first-child"


def heading(page, name):
    return f"#level-table th:nth-child({page.texts('#level-table th').index(name) + 1}) button"


def chosen(page):
    return page.on("#level h3", "return it.firstChild.textContent")
