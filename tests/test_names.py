import re
from collections import Counter
from pathlib import Path

import calibrate


def test_every_class_name_has_one_meaning():
    sources = (path.read_text() for path in Path(calibrate.__file__).parent.rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class (\w+)", text))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
