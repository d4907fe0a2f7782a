"""Start an Airflow of its own, with a made-up shop in its catalog.

usage: python ui.py HOME PORT
"""

import json
import secrets
import shutil
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from own_airflow import CONSOLE, OwnAirflow, say
from shop_data import write_shop

DAGS = Path(__file__).resolve().parent / "shop"
USERS = {"admin": "a steward, who also owns `customers`", "analyst": "a reader, who gets masked previews"}


def main(home: Path, port: int) -> None:
    if is_listening(port):
        sys.exit(f"Port {port} is in use. Choose another, as in `make ui PORT=8081`.")
    passwords, is_filled = home / "passwords.json", (home / "filled").exists()
    if not is_filled and (home / "shop.db").exists():
        shutil.rmtree(home)
    airflow, address = OwnAirflow(home, DAGS), f"http://127.0.0.1:{port}"
    airflow.environment |= {
        "AIRFLOW_CONN_SHOP": json.dumps({"conn_type": "sqlite", "host": str(home / "shop.db")}),
        "AIRFLOW_VAR_EXPORTS": str(home / "exports"),
        "AIRFLOW__GOVERNANCE__POLICY": str(DAGS / "policy.yaml"),
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__API__BASE_URL": address,
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
        "AIRFLOW__CORE__PARALLELISM": "2",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin,analyst:viewer",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(passwords),
    }
    if not is_filled:
        fill(airflow, home)
        passwords.touch(0o600)
        passwords.write_text(json.dumps({name: secrets.token_hex(6) for name in USERS}))
        (home / "filled").touch()
    serve(airflow, port, address, json.loads(passwords.read_text()))


def fill(airflow: OwnAirflow, home: Path) -> None:
    write_shop(sa.create_engine(sa.URL.create("sqlite", database=str(home / "shop.db"))))
    airflow.set_up()
    register = ("governance", "contract", "register", str(DAGS / "orders.odcs.yaml"))
    steps = [("airflow", "dags", "test", "shop_marts"), register]
    if not all(airflow.run(*step) for step in steps):
        sys.exit(f"Filling the catalog failed. See {airflow.log}")
    # This one is meant to fail.
    airflow.run("airflow", "dags", "test", "shop_contracts")


def serve(airflow: OwnAirflow, port: int, address: str, passwords: dict[str, str]) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parts = [("api-server",), ("scheduler", "--skip-serve-logs"), ("dag-processor",)]
    running = [airflow.start("airflow", *part) for part in parts]
    with suppress(KeyboardInterrupt):
        is_announced = False
        while all(each.poll() is None for each in running):
            if not is_announced and (is_announced := is_listening(port)):
                say(f"Open {address}/plugin/governance and log in. Ctrl-C stops Airflow.")
                for name, role in USERS.items():
                    CONSOLE.print(f"  {name:8} {passwords[name]}   {role}", highlight=False, soft_wrap=True)
            time.sleep(0.5)
        say(f"Airflow has stopped. See {airflow.log}")
    for each in running:
        each.terminate()
    for each in running:
        each.wait()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
