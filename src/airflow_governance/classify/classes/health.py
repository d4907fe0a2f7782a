"""A person's health, and the numbers of those who give and pay for care."""

from airflow_governance.classify import as_a_whole, patterns
from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import DIRECT_IDENTIFIER, MEDICAL, DataClass, Kind, Nature, Sign
from airflow_governance.classify.digits.check_digits import checked
from airflow_governance.classify.digits.checksums import passes_luhn, valid_as

_TERMS = (DIRECT_IDENTIFIER, MEDICAL)
_MEDICARE = r"[1-9][AC-HJKMNP-RT-Y][AC-HJKMNP-RT-Y\d]\d-?[AC-HJKMNP-RT-Y][AC-HJKMNP-RT-Y\d]\d-?[AC-HJKMNP-RT-Y]{2}\d\d"
_DEA = r"[ABFGMPRX][A-Z9]\d{7}"
_NDC = r"\d{4}-\d{4}-\d\d|\d{5}-\d{3}-\d\d|\d{5}-\d{4}-\d\d?"
_PROCEDURE = r"\d{4}[\dFTU]|[A-CEGHJ-MP-V]\d{4}"
_BLOOD_TYPE = r"(?:A|B|AB|O|0) ?[+-]"


def _is_npi(text: str) -> bool:
    return passes_luhn(f"80840{text}")


def _is_dea_number(text: str) -> bool:
    if not patterns.matches(_DEA, text):
        return False
    digits = [int(digit) for digit in text[2:]]
    return (sum(digits[0:6:2]) + 2 * sum(digits[1:6:2])) % 10 == digits[6]


def _has_several_layouts(column: Column) -> bool:
    """Each maker splits the digits of an NDC in its own way, and a firm's part numbers all go one way."""
    return len({tuple(map(len, text.split("-"))) for text in column.probe}) > 1


def _has_office_visits(column: Column) -> bool:
    """They are the commonest procedures, and tell these codes from postal codes."""
    return 0.05 < column.share(r"99[2-4]\d\d") < 1


PATIENT_NUMBER = DataClass(
    "patient_number",
    "A medical record or health insurance number",
    "Health",
    _TERMS,
    Nature.IDENTIFIER,
    names="""
        mrn medicalrecord medicalrecordid nhsnumber nhsno medicaidid medicaidnumber healthinsurancenumber
        insurancenumber insuranceid healthcard personalhealthnumber versichertennummer kvnr tarjetasanitaria
        tesserasanitaria cartevitale
    """,
    hints="nhs medicaid phn",
    shape=r"[A-Za-z\d -]*\d[A-Za-z\d -]{5,}",
    signs=(
        checked(r"\d{3}[ -]?\d{3}[ -]?\d{4}", valid_as("gb.nhs")),
        checked(r"9\d{3} ?\d{3} ?\d{3}", valid_as("ca.bc_phn")),
    ),
    examples=("9434765919", "4010232137", "4505577104", "6541003238"),
    near_misses=("9434765918", "4010232136", "4505577103", "6541003237"),
)

MEDICARE_ID = DataClass(
    "medicare_id",
    "A US Medicare beneficiary identifier, or the older claim number",
    "Health",
    _TERMS,
    Nature.IDENTIFIER,
    names="medicareid medicarenumber medicareno medicarebeneficiaryid medicarebeneficiaryidentifier hicn",
    hints="mbi medicare hic",
    shape=rf"{_MEDICARE}|[A-Z]{{0,3}}\d[\d -]{{5,11}}[A-Z]?[A-Z\d]?",
    signs=(Sign(_MEDICARE), Sign(r"\d{3}-\d\d-\d{4}[ -]?[A-FHJKMTW][A-Z\d]?")),
    examples=("1EG4-TE5-MK73", "1EG4TE5MK73"),
    near_misses=("1SG4-TE5-MK73",),
)

NPI = DataClass(
    "npi",
    "A US National Provider Identifier",
    "Health",
    _TERMS,
    Nature.IDENTIFIER,
    names="npi nationalproviderid nationalprovideridentifier",
    shape=r"\d{10}",
    signs=(checked(r"[12]\d{9}", _is_npi),),
    examples=("1234567893", "1245319599", "1003000126", "1679576722"),
    near_misses=("1234567890", "1245319590", "1003000120", "1679576720"),
)

DEA_NUMBER = DataClass(
    "dea_number",
    "A US prescriber's registration with the Drug Enforcement Administration",
    "Health",
    _TERMS,
    Nature.IDENTIFIER,
    names="deanumber deano deanum dearegistration",
    hints="dea",
    shape=r"[A-Z][A-Z9]\d{7}",
    signs=(checked(_DEA, _is_dea_number),),
    examples=("AB1234563", "FS8524616", "BJ6125341", "MK2468139"),
    near_misses=("AB1234564", "FS8524617", "BJ6125342", "MK2468130"),
)

DIAGNOSIS = DataClass(
    "diagnosis",
    "A diagnosis, as an ICD-10 or ICD-9 code or in words",
    "Health",
    (MEDICAL,),
    names="""
        diagnosis diagnoses diagnose diagnostico diagnosi icd icd9 icd10 icd9cm icd10cm cie10 cim10 cid10
        medicalcondition medicalhistory hivstatus hivpositive hivresult pregnancystatus disabilitystatus mentalhealth
    """,
    hints="dx diag",
    personal="dx hiv pregnant illness disease symptom allergy disability",
    shape=r"[A-Z]\d\d\.?[\dA-Z]{0,4}",
    signs=(
        Sign(r"[A-Z]\d[\dA]\.[\dX][\dA-Z]{0,3}", share=0.6, when=as_a_whole.not_constant),
        # Claims leave the dot out.
        Sign(r"[A-Z]\d\d[\dA-Z]{0,4}", share=0.95, when=as_a_whole.several, near=MEDICAL, within=3),
    ),
    kinds=~Kind.DATE,
    examples=("E11.9", "J45.909", "S72.001A"),
    near_misses=("A00", "B01"),
)

NDC = DataClass(
    "ndc",
    "A US National Drug Code",
    "Health",
    (MEDICAL,),
    names="ndc ndc11 nationaldrugcode",
    hints="drugcode",
    shape=rf"{_NDC}|\d{{10,11}}",
    signs=(
        Sign(_NDC, share=0.9, when=_has_several_layouts),
        Sign(_NDC, share=0.9, when=as_a_whole.several, among_people=True),
    ),
    examples=("0002-7597-01", "50090-347-01", "60505-0829-1"),
    near_misses=("1002-7597-01", "1003-3470-01", "1004-0829-01"),
)

PROCEDURE_CODE = DataClass(
    "procedure_code",
    "A CPT or HCPCS code",
    "Health",
    (MEDICAL,),
    names="hcpcs cptcode cpt4 procedurecode",
    hints="cpt proccode",
    shape=rf"(?:{_PROCEDURE})(?:[ -][A-Z\d]{{2}})?",
    signs=(
        Sign(_PROCEDURE, share=0.95, when=_has_office_visits, near=MEDICAL, within=3),
        Sign(_PROCEDURE, share=0.95, when=lambda column: _has_office_visits(column) and column.kind is Kind.TEXT),
    ),
    examples=("99213", "J1100", "3074F", "G0008"),
    near_misses=("99201", "99205", "10001"),
)

TREATMENT = DataClass(
    "treatment",
    "A drug that a person takes, in words",
    "Health",
    (MEDICAL,),
    personal="medication prescription medikation medicacion",
)

BLOOD_TYPE = DataClass(
    "blood_type",
    "A person's blood group",
    "Health",
    (MEDICAL,),
    names="bloodtype bloodgroup blutgruppe groupesanguin",
    shape=_BLOOD_TYPE,
    signs=(Sign(_BLOOD_TYPE, share=0.95, when=lambda column: column.share("[O0].*") > 0.1),),
    kinds=Kind.TEXT,
    examples=("O+", "AB-", "A+"),
    near_misses=("A+", "B-", "A-"),
)
