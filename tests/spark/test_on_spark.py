"""All tests that need Spark. They are collected here since one process runs a file, and each would start its own.

A few of the other engines' run as they are, with Spark's `site` and `store`. `--on-spark` runs all of those.
"""

import pytest

from tests.contracts.test_cases import (  # noqa: F401
    test_a_percent_of_no_rows_is_not_zero,
    test_failed_rows_and_sql_leak_nothing,
    test_the_shared_cases,
)
from tests.contracts.test_nested import test_text_that_is_no_json_is_no_object  # noqa: F401
from tests.quality.test_engines import (  # noqa: F401
    test_a_sample_is_seeded_and_spread,
    test_arrow_types,
    test_classifying_all_rows_retires_a_finding,
    test_each_check_passes_fails_or_errs_by_itself,
)
from tests.spark.masking import *  # noqa: F403
from tests.spark.measuring import *  # noqa: F403

pytestmark = pytest.mark.slow
