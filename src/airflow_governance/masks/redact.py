"""Redaction."""

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from airflow_governance.datasets.text import as_text, joined
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform

# A length alone tells `male` from `female`, so a value that is hidden whole always gets this many symbols.
_WIDTH = 4


class Redact(Mask):
    """Writes `####` for the value. If some characters are kept, it writes a symbol for each of the others."""

    name = "redact"

    symbol: str = Field(default="#", min_length=1, max_length=1, description="The character to write.")
    keep_first: int = Field(default=0, ge=0, le=1000, description="How many characters stay at the start.")
    keep_last: int = Field(default=0, ge=0, le=1000, description="How many characters stay at the end.")

    @property
    def gives_text(self) -> bool:
        return True

    @property
    def disclosure(self) -> float:
        return self.keep_first + self.keep_last

    def bind(self, subkeys: Subkeys) -> Transform:
        return self._redact

    def is_output(self, values: pa.Array) -> bool:
        return bool(pc.all(pc.match_substring(as_text(values), self.symbol)).as_py())

    def _redact(self, values: pa.Array) -> pa.Array:
        texts = as_text(values)
        hidden_whole = pc.if_else(pc.equal(pc.binary_length(texts), 0), "", self.symbol * _WIDTH)
        if not self.disclosure:
            return hidden_whole
        hidden = pc.subtract(pc.utf8_length(texts), self.keep_first + self.keep_last)
        in_part = joined(
            pc.utf8_slice_codeunits(texts, 0, self.keep_first),
            pc.binary_repeat(self.symbol, pc.max_element_wise(hidden, 0)),
            pc.utf8_slice_codeunits(texts, -self.keep_last) if self.keep_last else "",
        )
        return pc.if_else(pc.greater(hidden, 0), in_part, hidden_whole)
