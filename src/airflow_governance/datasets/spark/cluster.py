"""A Spark session that runs our functions and our SQL, and whose errors quote no data."""

import itertools
import logging
import pickle
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from typing import Any, TypeVar

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.functions import arrow_udf
from pyspark.sql.pandas.types import from_arrow_schema, from_arrow_type

from airflow_governance.datasets.spark.sealing import Sealed, new_key
from airflow_governance.model.errors import GovernanceError, UsageError, describe_unexpected, quotes_no_data

R = TypeVar("R")

_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    "spark.sql.caseSensitive": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    # Otherwise an overflow gives a wrong number.
    "spark.sql.ansi.enabled": "true",
    "spark.sql.ansi.doubleQuotedIdentifiers": "true",
    # Otherwise `${env:NAME}` in a literal is replaced.
    "spark.sql.variable.substitute": "false",
    # Otherwise what the parser remembers of deeply nested SQL fills the driver's memory.
    "spark.sql.parser.manageParserCaches": "true",
    "spark.sql.parser.parserDfaCacheFlushRatio": "20.0",
    # Otherwise each statement is parsed twice, in search of parameters.
    "spark.sql.legacy.parameterSubstitution.constantsOnly": "true",
    # Pruning logs the least and the greatest value of each batch that it skips.
    "spark.sql.inMemoryColumnarStorage.partitionPruning": "false",
}
_QUOTING_LOGGERS = ("SQLQueryContextLogger", "DataFrameQueryContextLogger")
_OUR_MESSAGE = re.compile(r"<governance (\w+)>(.*?)</governance>", re.DOTALL)
_MISSING_MODULE = re.compile(r"ModuleNotFoundError: No module named '([\w.]+)'")
_CAUSES = {
    "UNRESOLVED_COLUMN": "it names a column that is not there",
    "UNRESOLVED_ROUTINE": "it needs a function that Spark lacks. Run it without Spark",
    "DATATYPE_MISMATCH": "it mixes types",
    "DIVIDE_BY_ZERO": "it divides by zero",
}
_numbers = itertools.count()
# It logs each call to Java with its answer, and a line for each connection that it closes.
logging.getLogger("py4j").setLevel(logging.WARNING)


class Cluster(ExitStack):
    """It leaves the session as it found it."""

    def __init__(self, session: SparkSession) -> None:
        super().__init__()
        self._session, self._loaded, self._latest = session, ExitStack(), ExitStack()
        self.enter_context(self.unloading())
        self._defined: dict[str, object] = {}
        for logger in map(PySparkLogger.getLogger, _QUOTING_LOGGERS):
            self.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        with spark_errors("start"):
            for name, value in _SETTINGS.items():
                if (before := session.conf.get(name)) != value:
                    self.callback(_quietly, partial(session.conf.set, name, str(before)))
                    session.conf.set(name, value)

    def map(self, work: Callable[[int], R], tasks: range) -> list[R]:
        """What it gives for the number of each task. If any fail, all have ended before the first error is raised."""
        with spark_errors("do the work"):
            frame = self._tasks(_outcomes, work, tasks, "task long, outcome binary")
            outcomes = [pickle.loads(outcome) for _, outcome in sorted(frame.collect())]
        for outcome in outcomes:
            if isinstance(outcome, GovernanceError):
                raise outcome
        return outcomes

    def load(self, read: Callable[[int], Iterable[pa.RecordBatch]], tasks: int, schema: pa.Schema) -> tuple[str, int]:
        """Keep the rows of all tasks on the executors. Gives the name of their view, and their number."""
        with spark_errors("read the rows"):
            frame = self._tasks(_rows, read, range(tasks), from_arrow_schema(schema))
            return self._view(frame.persist(), self._loaded), frame.count()

    @contextmanager
    def unloading(self) -> Iterator[None]:
        """What is loaded in the block is freed at its end."""
        outer = self._loaded
        try:
            with ExitStack() as self._loaded, self._latest:
                yield
        finally:
            self._loaded = outer

    def worked_out_for_now(self, select: str) -> str:
        """The name of a view with its result, which lasts until the next one or the end of `unloading`."""
        self._latest.close()
        return self._latest.enter_context(self.worked_out(select))

    @contextmanager
    def worked_out(self, select: str) -> Iterator[str]:
        """The name of a view with its result. Spark would plan and run a WITH clause anew for each use."""
        with ExitStack() as stack:
            with spark_errors("run the SQL"):
                name = self._view(self._session.sql(select).localCheckpoint(eager=False), stack)
            yield name

    def run(self, select: str) -> Sequence[Sequence[Any]]:
        with spark_errors("run the SQL"):
            return self._session.sql(select).collect()

    def types_of(self, select: str) -> dict[str, str]:
        with spark_errors("run the SQL"):
            return dict(self._session.sql(select).dtypes)

    def total(self, select: str, count: Callable[[pa.Array], int]) -> int:
        """The sum of what it counts in each batch of the one column."""
        with spark_errors("run the SQL"):
            counts = self._session.sql(select).mapInArrow(partial(_counts, count), "count long")
            return sum(number for (number,) in counts.collect())

    def define(self, name: str, function: Callable[[pa.Array, pa.Array], pa.Array], type_: pa.DataType) -> None:
        """A function of two columns, for SQL."""

        # Spark tells the kind of function from its annotations.
        def guarded(x: pa.Array, y: pa.Array) -> pa.Array:
            return _guarded(function, x, y)

        if name not in self._defined:
            with spark_errors("start"):
                udf = arrow_udf(guarded, from_arrow_type(type_))  # type: ignore[call-overload]
                self._defined[name] = self._session.udf.register(name, udf)

    def _tasks(self, run: Callable[..., Any], work: Callable[[int], Any], numbers: range, schema: Any) -> DataFrame:
        """:param run: Is given the sealed work, and rows of a task's number and the key."""
        sealed = Sealed.of(work, self._key())
        tasks = self._session.range(numbers.start, numbers.stop, 1, len(numbers))
        return tasks.crossJoin(self._key_row.hint("broadcast")).mapInArrow(partial(run, sealed), schema)

    def _key(self) -> bytes:
        try:
            return bytes(self._key_row.collect()[0][0])
        except Exception:
            # The executor that held it may be gone.
            if vars(self).pop("_key_row", None) is None:
                raise
        return bytes(self._key_row.collect()[0][0])

    @cached_property
    def _key_row(self) -> DataFrame:
        return self._session.range(0, 1, 1, 1).mapInArrow(new_key, "key binary").localCheckpoint()

    def _view(self, frame: DataFrame, stack: ExitStack) -> str:
        frame.createTempView(name := f"governance_{next(_numbers)}")
        # That also frees the rows of one that is persisted.
        stack.callback(_quietly, partial(self._session.catalog.dropTempView, name))
        return name


@contextmanager
def spark_errors(doing: str) -> Iterator[None]:
    """Spark's messages quote SQL and values, so only the name of the error is passed on."""
    try:
        yield
    except GovernanceError:
        raise
    except Exception as error:
        if ours := _OUR_MESSAGE.search(str(error)):
            raise (UsageError if ours[1] == UsageError.__name__ else GovernanceError)(ours[2]) from None
        if missing := _MISSING_MODULE.search(str(error)):
            raise UsageError(
                f"The Python of Spark's executors lacks {missing[1]}. Install this package there too."
            ) from None
        if "spark.driver.maxResultSize" in str(error):
            raise GovernanceError(f"Spark could not {doing}: its results pass spark.driver.maxResultSize.") from None
        name = (isinstance(error, PySparkException) and error.getCondition()) or type(error).__name__
        raise GovernanceError(f"Spark could not {doing}: {_CAUSES.get(name.partition('.')[0], name)}.") from None


def _quietly(clean_up: Callable[[], object]) -> None:
    """A session that is lost has nothing left to clean up, and the error that matters has been raised."""
    with suppress(Exception):
        clean_up()


def _numbers_and_keys(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, bytes]]:
    return ((row["id"], row["key"]) for batch in batches for row in batch.to_pylist())


def _done(sealed: Sealed, number: int, key: bytes) -> Any:
    return sealed.opened(key)(number)


def _outcomes(sealed: Sealed, tasks: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """On an executor. An error is a result too, so that Spark neither logs it nor tries again."""
    for number, key in _numbers_and_keys(tasks):
        try:
            outcome = quotes_no_data(_done)(sealed, number, key)
        except GovernanceError as error:
            outcome = error
        yield pa.record_batch({"task": [number], "outcome": [pickle.dumps(outcome)]})


def _rows(sealed: Sealed, tasks: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for number, key in _numbers_and_keys(tasks):
        batches = _guarded(iter, _guarded(_done, sealed, number, key))
        while (batch := _guarded(next, batches, None)) is not None:
            yield batch


def _counts(count: Callable[[pa.Array], int], batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch({"count": [sum(_guarded(count, batch[0]) for batch in batches)]})


def _guarded(function: Callable[..., Any], *arguments: Any) -> Any:
    """On an executor. Spark logs an error with all that is chained to it, and passes on only its text."""
    try:
        return function(*arguments)
    except Exception as error:
        message = str(error) if isinstance(error, GovernanceError) else describe_unexpected(error)
        marked = f"<governance {type(error).__name__}>{message}</governance>"
    raise RuntimeError(marked)
