"""Send samples with no effect, follow each cure, and print how often an effect is claimed or sound data are refused."""

import argparse
import re
import sys

from benchmarks.calibration.families import FAMILY_SHAPES
from benchmarks.calibration.shapes import SHAPES
from benchmarks.calibration.user import MOST_CLAIMS, MOST_QUESTIONS, tally

_HEADER = "| data | sound | questioned | unanswered | factor over 10 | of which after a cure | refusals |"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression that a shape's name must match")
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(_HEADER, "|---" * 7 + "|", sep="\n")
    missed = []
    for shape in (each for each in SHAPES + FAMILY_SHAPES if re.search(options.pattern, each.name)):
        found = tally(shape, options.samples, options.seed)
        questioned, unanswered, claims, cured = (
            count / found.samples for count in (found.questioned, found.unanswered, found.claims, found.cured_claims)
        )
        shares = " | ".join(f"{share:.1%}" for share in (questioned, unanswered, claims, cured))
        reasons = ", ".join(f"{reason} {count}" for reason, count in found.reasons.most_common())
        print(f"| {shape.name} | {'yes' if shape.is_sound else 'no'} | {shares} | {reasons} |", flush=True)
        too_many_claims = claims > MOST_CLAIMS and not shape.has_effect
        if too_many_claims or unanswered > 0 or (shape.is_sound and questioned > MOST_QUESTIONS):
            missed.append(shape.name)
    print(f"\nMissed a target: {'; '.join(missed) or 'none'}.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
