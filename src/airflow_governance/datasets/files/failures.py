"""An error of a disk or an object store as a cause that is safe to show. Its own message can quote a partition."""

import errno
import os

from airflow_governance.model.errors import GovernanceError, OutageError

# s3fs passes their errors on as they are, unless the store has answered.
_CLIENTS = {"botocore", "aiobotocore", "aiohttp"}
_NO_ANSWER = {"ConnectionError", "HTTPClientError", "ClientError", "TimeoutError", "IncompleteReadError"}
_TOO_MANY_REQUESTS, _SERVER_ERROR = 429, 500


def failure_of(error: Exception) -> tuple[type[GovernanceError], str] | None:
    """The kind of error to raise and its cause, or None if this is not one of storage."""
    name, ancestors = type(error).__name__, type(error).__mro__
    if not isinstance(error, OSError) and _CLIENTS.isdisjoint(each.__module__.split(".")[0] for each in ancestors):
        return None
    if name == "FileExpired":
        return GovernanceError, "it changed while it was being read"
    answer = getattr(error.__cause__ or error, "response", None)
    if isinstance(answer, dict) and "Error" in answer:
        status = answer.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        is_passing = status == _TOO_MANY_REQUESTS or status >= _SERVER_ERROR
        return OutageError if is_passing else GovernanceError, f"the store answered {answer['Error'].get('Code')}"
    if _NO_ANSWER & {each.__name__ for each in ancestors}:
        return OutageError, f"the connection failed or was lost ({name})"
    if isinstance(error, FileNotFoundError):
        return GovernanceError, os.strerror(errno.ENOENT)
    number = getattr(error, "errno", None)
    return GovernanceError, os.strerror(number) if number else f"it is damaged or unreachable ({name})"
