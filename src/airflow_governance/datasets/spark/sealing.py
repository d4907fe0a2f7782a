"""Work on its way to the executors. It can hold subkeys and credentials, and Spark shows, logs and stores its plans.

So a plan holds only a ciphertext. The key to that is a row of data, which no plan holds.
"""

import io
import pickle
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from fsspec.asyn import AsyncFileSystem, sync
from fsspec.spec import make_instance
from pyspark.cloudpickle import CloudPickler

import airflow_governance
from airflow_governance.model.errors import UsageError

_NONCE_BYTES = 12


def new_key(rows: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """On an executor. A key that this machine sent would be part of a request."""
    for _ in rows:
        yield pa.record_batch({"key": [AESGCM.generate_key(256)]})


@dataclass(frozen=True)
class Sealed:
    version: str
    ciphertext: bytes = field(repr=False)

    @classmethod
    def of(cls, work: object, key: bytes) -> "Sealed":
        nonce, pickled = secrets.token_bytes(_NONCE_BYTES), io.BytesIO()
        _Pickler(pickled).dump(work)
        return cls(airflow_governance.__version__, nonce + AESGCM(key).encrypt(nonce, pickled.getvalue(), None))

    def opened(self, key: bytes) -> Any:
        if self.version != airflow_governance.__version__:
            raise UsageError(
                f"Spark's executors have version {airflow_governance.__version__} of this package, and this machine "
                f"has {self.version}. Install the same on all."
            )
        nonce, body = self.ciphertext[:_NONCE_BYTES], self.ciphertext[_NONCE_BYTES:]
        return pickle.loads(AESGCM(key).decrypt(nonce, body, None))


class _Pickler(CloudPickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, AsyncFileSystem) and "s3" in obj.protocol and obj.storage_options.get("session"):
            return make_instance, (type(obj), (), sync(obj.loop, _without_session, obj.storage_options))
        return super().reducer_override(obj)


async def _without_session(options: dict[str, Any]) -> dict[str, Any]:
    """Airflow gives S3's file system a live session, which can't travel. Its credentials can."""
    others = dict(options)
    session = others.pop("session")
    others["client_kwargs"] = {"region_name": session.get_config_variable("region"), **others.get("client_kwargs", {})}
    if credentials := await session.get_credentials():
        frozen = await credentials.get_frozen_credentials()
        others |= {"key": frozen.access_key, "secret": frozen.secret_key, "token": frozen.token}
    return others
