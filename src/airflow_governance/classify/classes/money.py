"""Cards, bank accounts and pay."""

from airflow_governance.classify import as_a_whole, patterns
from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import (
    DIRECT_IDENTIFIER,
    PAY,
    PAYMENT,
    DataClass,
    Kind,
    Nature,
    Sign,
    telltale,
)
from airflow_governance.classify.digits.check_digits import TWO_DIGITS, checked
from airflow_governance.classify.digits.checksums import has_an_issuer, is_card, valid_as

_GROUPED_CARD = r"\d{4}(?:[ .-]\d{3,7}){2,4}(?:[ .-]\d\d?)?"


def _is_cut_to_fifteen_digits(column: Column) -> bool:
    """Excel keeps no more of a number. The lost digit is the check digit, which anyone can work out again."""
    # A counter differs only towards its end, and a round amount only towards its start.
    return all(len({text[start : start + 3] for text in column.probe}) >= 3 for start in (6, 12))


def _has_several_issuers(column: Column) -> bool:
    """Made-up card numbers fail the checksum, but still begin as those of different issuers do."""
    return as_a_whole.scattered(column) and {"4", "5"} <= {text[0] for text in column.probe}


CREDIT_CARD = DataClass(
    "credit_card",
    "The number of a payment card",
    "Financial",
    (DIRECT_IDENTIFIER, PAYMENT),
    Nature.IDENTIFIER,
    names="""
        creditcard bankcard debitcard paymentcard cardnumber cardnum cardno ccnumber ccnum ccno ccn kreditkarte
        kartennummer cartebancaire cartedecredit tarjetadecredito tarjetacredito cartadicredito cartaodecredito kartennr
        kaartnummer creditcardnummer numerkarty kortnummer
    """,
    hints="card cc pan tarjeta carte carta cartao",
    personal="card",
    doubt=lambda column: bool(column) and column.distinct < min(8, len(column) / 2),
    shape=r"[\dXx*](?:[ -]?[\dXx*]){11,18}",
    signs=(
        telltale(_GROUPED_CARD, is_card),
        Sign(r"\d{12,19}", is_card, share=0.15, when=as_a_whole.several, certain=True),
        Sign(r"\d{12,19}", is_card),
        Sign(r"[3-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d{13}", share=0.9, when=_has_several_issuers),
        Sign(r"[2-6]\d{14}0{1,4}|3[47]\d{13}", has_an_issuer, share=0.9, when=_is_cut_to_fifteen_digits),
    ),
    examples=("4111 1111 1111 1111", "5555555555554444", "378282246310005", "6011-0009-9013-9424"),
    near_misses=("1760000000008", "1760000001238", "4111111111111112"),
)

CARD_DETAIL = DataClass(
    "card_detail",
    "A card's security code, expiry date or last digits",
    "Financial",
    (PAYMENT,),
    names="""
        cvv cvc cardsecuritycode cardexpiry cardexpiration cardexpires cardexp cardexpirydate cardexpirationdate ccexp
        ccexpiry ccexpires ccexpiration ccexpiredate cardlast4 cclast4
    """,
    personal="securitycode last4",
    shape=r"[\d/-]{3,10}",
    kinds=~Kind.FLAG,
    examples=("511", "03/27"),
    near_misses=("yes", "no"),
)

IBAN = DataClass(
    "iban",
    "An international bank account number",
    "Financial",
    (DIRECT_IDENTIFIER, PAYMENT),
    Nature.IDENTIFIER,
    names="iban",
    shape=patterns.IBAN,
    signs=(
        telltale(patterns.IBAN, valid_as("iban")),
        Sign(r"[A-Z]{2}\d\d[A-Z]{0,4}\d{12,26}", when=as_a_whole.scattered),
    ),
    examples=("DE89370400440532013000", "GB82 WEST 1234 5698 7654 32"),
    near_misses=("DE00370400440532013000",),
)

ROUTING_NUMBER = DataClass(
    "routing_number",
    "The number of the bank or branch that holds an account",
    "Financial",
    (PAYMENT,),
    names="routingnumber routingno abanumber bankrouting bankleitzahl blz ifsc",
    hints="routing aba rtn sortcode bsb",
    shape=r"\d{9}|\d\d-?\d\d-?\d\d|\d{3}-\d{3}",
    signs=(checked(r"(?:0\d|1[0-2]|2[1-9]|3[0-2]|6[1-9]|7[0-2]|80)\d{7}", valid_as("us.rtn")),),
    examples=("021000021", "011401533", "091000019", "121000248"),
    near_misses=("021000022",),
)

BANK_ACCOUNT = DataClass(
    "bank_account",
    "The number of a bank account",
    "Financial",
    (DIRECT_IDENTIFIER, PAYMENT),
    Nature.IDENTIFIER,
    names="""
        bankaccount bankacct accountnumber accountnum accountno acctnumber acctnum acctno accno bban kontonummer kontonr
        bankverbindung numerodecompte numerocompte numerodecuenta numerocuenta cuentabancaria contocorrente
        rekeningnummer clabe kontabankowego kontobankowe numerkonta numerrachunku nrkonta contabancaria comptebancaire
        contobancario bankkonto bankrekening bankacc nrrachunku tilinumero cislouctu
    """,
    hints="account acct konto compte cuenta conto conta rekening rib acno bankno",
    unless="gl ledger",
    shape=r"\d(?:[ .-]?\d){7,25}",
    signs=(
        checked(r"\d{4}[ -]?\d{4}[ -]?\d\d[ -]?\d{10}", valid_as("es.ccc"), TWO_DIGITS),
        checked(r"\d{8} ?\d{14}", valid_as("ar.cbu"), TWO_DIGITS),
        checked(r"\d{4}[. ]\d\d[. ]\d{5}", valid_as("no.kontonr")),
        checked(r"(?:\d{1,6}-)?\d{2,10}/\d{4}", valid_as("cz.bankaccount")),
        Sign(r"\d{14,28}", share=0.9, when=as_a_whole.issued_at_random, among_people=True, unnamed=True),
        checked(r"\d\d-\d{4}-\d{7}-\d{2,3}", valid_as("nz.bankaccount")),
    ),
    examples=("1234-1234-16 1234567890", "2100 0418 45 0200051332"),
    near_misses=("1234-1234-00 1234567890", "2100 0418 54 0200051332"),
)

SALARY = DataClass(
    "salary",
    "A person's pay or income",
    "Financial",
    (PAY,),
    names="""
        salary wage income payrate basepay grosspay netpay annualpay hourlypay ytdgross ytdpay takehomepay remuneration
        gehalt lohn verdienst pensja zarobki remuneracao retribuzione nomina loon maas ctc einkommen salaire salario
        sueldo stipendio reddito salaris inkomen wynagrodzenie salariu palkka mzda fizetes gaji luong rateofpay зарплата
        оклад μισθός
    """,
    personal="""
        wedde netincome pay sal compensation comp earnings bonus commission comm hourlyrate perhour stundenlohn uurloon
        tauxhoraire hrlyrate hrlyrt renda ingresos revenu placa lonn plat totalcomp ingreso dochod ral vencimento
        ordenado
    """,
    unless="operating interest capita median mean average avg min max total comprehensive",
    shape=r"[$€£]? ?\d[\d,. ]+[kK€]?",
    signs=(Sign(r"[$€£]? ?\d[\d,.]{2,19}", share=0.95, when=as_a_whole.like_pay, among_people=True, unnamed=True),),
    examples=("52750.00", "$59,696"),
)

CREDIT_SCORE = DataClass(
    "credit_score",
    "A person's credit score",
    "Financial",
    names="creditscore fico ficoscore schufa",
    shape=r"\d{3}",
    examples=("787",),
)
