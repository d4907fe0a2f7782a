"""Classes that are not sensitive. They explain a column, and their names explain values that resemble personal data."""

from airflow_governance.classify import patterns
from airflow_governance.classify.data_class import DataClass, Kind, Sign

KEY = DataClass(
    "key",
    "A surrogate key",
    names="id uuid guid key pk fk sk",
    signs=(Sign(patterns.UUID),),
    kinds=~Kind.DATE,
    examples=("d171d808-1f31-4ad3-aba5-e03a2fa921c7",),
)

FLAG = DataClass(
    "flag",
    "Yes or no",
    names="flag active enabled",
    signs=(Sign(patterns.FLAG, share=0.95),),
    kinds=Kind.FLAG,
    examples=("true", "N", "0"),
)

DATE = DataClass(
    "date",
    "A date or a time",
    names="date datetime timestamp time dt ts at epoch ms datum fecha zeit heure hora",
    signs=(Sign(patterns.DATE),),
    kinds=Kind.DATE | Kind.NUMBER,
    examples=("2024-05-01", "2024-09-16T12:22:38+02:00"),
)

AMOUNT = DataClass(
    "amount",
    "A sum of money that is not a person's pay",
    names="""
        amount amt price cost total subtotal fee charge revenue sales profit discount expense coverage balance budget
        preis betrag kosten umsatz prix montant precio importe monto prezzo importo preco prijs bedrag cena kwota
    """,
    signs=(Sign(r"-?[$€£¥] ?-?[\d,.]+"),),
    kinds=Kind.NUMBER,
    examples=("$75.18", "€1.200,00"),
)

QUANTITY = DataClass(
    "quantity",
    "A count of things",
    names="quantity qty count menge anzahl quantite cantidad quantita quantidade aantal",
    kinds=Kind.NUMBER | Kind.FLAG,
    examples=("6", "14"),
)

COUNTRY = DataClass(
    "country",
    "A country",
    names="country land pays pais paese nazione kraj",
    kinds=Kind.TEXT,
    examples=("Brazil", "DE"),
)

URL = DataClass(
    "url",
    "A web address",
    names="url uri link website homepage webaddress",
    signs=(Sign(r"(?:https?://|www\.)\S+"),),
    kinds=Kind.TEXT,
    examples=("https://example.org/a",),
)

CODE = DataClass(
    "code",
    "A code or a reference of a thing",
    names="code cd ref reference sku isbn ean upc version codigo codice referencia kod",
    signs=(Sign(r"[A-Z]+[_-]?\d[A-Z\d_-]*"),),
    examples=("SKU-09565", "A00"),
)

PROSE = DataClass(
    "prose",
    "Text about no person",
    signs=(Sign(r"(?s:(?:\S+\s+){4}.*)", share=0.5),),
    kinds=Kind.TEXT,
    examples=("The parcel left the depot on Monday.",),
)
