"""Requests generated from the spec get no 5xx and no answer outside it. Set FUZZ_EXAMPLES for a longer run."""

import os
import subprocess

from benchmarks.harness import BIN, service

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)


def test_answers_stay_within_the_spec(tmp_path):
    with service() as server:
        command = [BIN / "schemathesis", "run", f"http://127.0.0.1:{server.port}/openapi.json", "--no-color"]
        command += ["--checks", ",".join(CHECKS), "--phases", "examples,fuzzing", "--suppress-health-check", "all"]
        command += ["--seed", os.environ.get("FUZZ_SEED", "1"), "--max-examples", os.environ.get("FUZZ_EXAMPLES", "25")]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
