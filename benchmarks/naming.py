"""How many mistakes the checker names, on model-written and model-labelled answers."""

import json
from collections import Counter
from pathlib import Path

import numpy as np

import gdlib

counts = Counter()
for line in Path(__file__).with_name("answers.jsonl").read_text(encoding="utf-8").splitlines():
    case, scope = json.loads(line), {"np": np}
    exec(case["source"], scope)
    verdict = gdlib.check(case["question"], scope[case["question"]], show=False)
    if case["label"] == "right":
        counts.update(right=1, accepted=verdict.passed)
    else:
        counts.update(wrong=1, rejected=not verdict.passed, named=verdict.mistake is not None)

print("| Wrong answers | Rejected | Named | Right answers | Accepted |\n|--:|--:|--:|--:|--:|")
print("|", *(f"{counts[key]:d} |" for key in ("wrong", "rejected", "named", "right", "accepted")))
