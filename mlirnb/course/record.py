"""The file in which a copy of the course remembers what it was given. docs/course.md has its format."""

import json
import re
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path

from mlirnb.course.fingerprints import Fingerprint

RECORD = ".mlirnb-course.json"
FORMAT = 1
RELEASE = next((found.version for found in distributions(name="mlirnb")), "0")  # 0 if it is not installed
UNRECORDED = Path(__file__).with_name("unrecorded.json")
"""A record of all that mlirnb shipped before it kept records. No later release adds to it."""


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:3]]


@dataclass
class Record:
    files: dict[str, list[Fingerprint]] = field(default_factory=dict)
    """Each file's versions. The last is the one that the user's copy started from."""
    is_newer: bool = False
    """Whether a later release than this one wrote it."""

    @classmethod
    def read(cls, path: Path) -> "Record":
        """A missing or damaged one is empty, which can only make more files count as edited."""
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT or _numbers(stored["release"]) > _numbers(RELEASE):
                return cls(is_newer=True)
            return cls({name: [Fingerprint(**v) for v in given] for name, given in stored["files"].items()})
        except (OSError, ValueError, LookupError, AttributeError, TypeError):
            return cls()

    def add(self, name: str, given: Fingerprint) -> None:
        self.files[name] = [*(earlier for earlier in self.files.get(name, []) if earlier != given), given]

    def encode(self) -> bytes:
        files = {name: [v._asdict() for v in given] for name, given in sorted(self.files.items())}
        return json.dumps({"format": FORMAT, "release": RELEASE, "files": files}, indent=1).encode() + b"\n"
