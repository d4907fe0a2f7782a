"""A MariaDB server on loopback, started for the tests."""

import getpass
import itertools
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

from tests.support.postgres import free_port

_numbers = itertools.count(1)


def find_server():
    return shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


@dataclass(frozen=True)
class MariaDatabase:
    port: int
    schema: str

    @property
    def url(self):
        return f"mysql://root@127.0.0.1:{self.port}/{self.schema}"

    def connect(self):
        import MySQLdb

        return MySQLdb.connect("127.0.0.1", "root", "", self.schema, self.port, charset="utf8mb4", autocommit=True)

    def run(self, sql, parameters=None):
        with closing(self.connect()) as connection, connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())

    def create_sibling(self):
        name = f"db{next(_numbers)}"
        self.run(f"create database {name} character set utf8mb4")
        return MariaDatabase(self.port, name)


@contextmanager
def running_server(program):
    import MySQLdb

    server = MariaDatabase(free_port(), "mysql")
    with tempfile.TemporaryDirectory(prefix="governance-maria-") as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        options += ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(
            ["mariadb-install-db", *options, "--auth-root-authentication-method=normal"], check=True, **quiet
        )
        address = [f"--port={server.port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
        process = subprocess.Popen([program, *options, *address], **quiet)
        try:
            deadline = time.monotonic() + 60
            while True:
                try:
                    server.run("select 1")
                    break
                except MySQLdb.OperationalError:
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise
                    time.sleep(0.1)
            yield server
        finally:
            process.kill()
            process.wait()
