"""Redraws the docs' charts. Each of the guide's is drawn from the last request before it. Run: make charts"""

import json
import re
from pathlib import Path

from service.analyses.run import answer_to, request_for
from service.cli import main
from service.reporting.charts.draw import draw

DOCS = Path(__file__).parent
REQUEST_OR_CHART = re.compile(r"```json(?! answer) ?(\w*)\n(.*?)```|!\[[^]]*\]\((charts/[\w-]+\.svg)\)", re.S)

if __name__ == "__main__":
    for label, text, path in REQUEST_OR_CHART.findall((DOCS / "guide.md").read_text(encoding="utf-8")):
        if text:
            analysis, request = label or "evidence", json.loads(text)
        else:
            (DOCS / path).write_bytes(draw(answer_to(analysis, request_for(analysis, request)), "svg"))
    review = ["evaluate", str(DOCS / "data/delirium.csv"), "--type=meta_analysis", "--measure=log_odds_ratio"]
    for plot in ("forest", "funnel"):
        main([*review, "--analysis=posterior", f"--chart-type={plot}", f"--chart={DOCS}/charts/review-{plot}.svg"])
