import itertools
import json
import time
from pathlib import Path

import pytest

from harness.memory import compact
from harness.memory.pages import load
from harness.workspace import Workspace
from harness.workspace.projects import data_folder


class Project:
    def __init__(self, box):
        self.root = str(box.path("feature"))
        self.workspace = Workspace(self.root, box.env)
        self.folder = Path(data_folder(self.workspace, self.root, create=True))
        (self.folder / "events").mkdir(exist_ok=True)
        self.clock = itertools.count(int(time.time()) - 1000)

    def note(self, stream, **fields):
        with (self.folder / f"events/{stream}.jsonl").open("a") as file:
            print(json.dumps({"time": next(self.clock), "session": "s", "cwd": ".", **fields}), file=file)

    def learned(self, *prompts):
        for text in prompts:
            self.note("user-prompts", text=text)
        compact.compact(self.workspace, self.root)
        return [entry.text for entry in load(str(self.folder)) if entry.source != "manifest"]


@pytest.fixture
def project(fresh):
    return Project(fresh)


@pytest.fixture
def installed_project(installed):
    return Project(installed)
