"""An Airflow for a demo, which must not touch one that is already set up on this machine."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from rich.console import Console

from airflow_governance.reports.terminal import plain

CONSOLE = Console()


def say(heading: str) -> None:
    CONSOLE.print()
    CONSOLE.print(plain(heading, "bold"), soft_wrap=True)


class OwnAirflow:
    def __init__(self, home: Path, dags: Path) -> None:
        home.mkdir(parents=True, exist_ok=True)
        self.log = home / "airflow.log"
        self.log.write_text("")
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "OPENLINEAGE"))
        }
        self.environment |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "AIRFLOW_HOME": str(home),
            "AIRFLOW__CORE__DAGS_FOLDER": str(dags),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        }

    def set_up(self) -> None:
        if not (self.run("airflow", "db", "migrate") and self.run("governance", "init", quiet=False)):
            sys.exit(f"Setting up failed. See {self.log}")

    def run(self, *command: str, quiet: bool = True) -> bool:
        say(f"$ {shlex.join(command)}")
        return self.start(*command, quiet=quiet).wait() == 0

    def ask(self, *words: str) -> dict:
        """What a `governance` command answers as JSON."""
        done = subprocess.run(["governance", *words, "--json"], env=self.environment, capture_output=True)
        answer = json.loads(done.stdout)
        if done.returncode:
            sys.exit(answer["error"])
        return answer

    def start(self, *command: str, quiet: bool = True) -> subprocess.Popen[bytes]:
        with self.log.open("a") as sink:
            streams = {"stdout": sink, "stderr": sink} if quiet else {}
            return subprocess.Popen(command, env=self.environment, stdin=subprocess.DEVNULL, **streams)
