"""presidio-structured's analysis of each table. usage: python classify_presidio.py CSV..."""

import json
import sys

import pandas as pd
import tldextract
from presidio_structured import PandasAnalysisBuilder

tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # its default downloads a list
builder = PandasAnalysisBuilder(batch_size=256)
tables = (pd.read_csv(path, dtype=str, keep_default_na=False) for path in sys.argv[1:])
print(json.dumps([builder.generate_analysis(table).entity_mapping for table in tables]))
