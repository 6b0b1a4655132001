"""What the tests share. The fixtures are in conftest.py."""

from pathlib import Path

KIT = Path(__file__).resolve().parents[2]
CASES = KIT / "skills/harness-doctor/fixtures/hook-cases.jsonl"
