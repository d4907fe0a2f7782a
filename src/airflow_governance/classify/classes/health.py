"""A person's health, and the numbers of those who give and pay for care."""

from airflow_governance.classify import profiles
from airflow_governance.classify.checksums import passes_luhn
from airflow_governance.classify.data_class import DIRECT_IDENTIFIER, MEDICAL, DataClass, Kind, Nature, Sign

_TERMS = (DIRECT_IDENTIFIER, MEDICAL)
_MEDICARE = r"[1-9][AC-HJKMNP-RT-Y][AC-HJKMNP-RT-Y\d]\d-?[AC-HJKMNP-RT-Y][AC-HJKMNP-RT-Y\d]\d-?[AC-HJKMNP-RT-Y]{2}\d\d"
_BLOOD_TYPE = r"(?:A|B|AB|O|0) ?[+-]"


def _is_npi(text: str) -> bool:
    return passes_luhn(f"80840{text}")


def _is_dea_number(text: str) -> bool:
    digits = [int(digit) for digit in text[2:]]
    return (sum(digits[0:6:2]) + 2 * sum(digits[1:6:2])) % 10 == digits[6]


PATIENT_NUMBER = DataClass(
    "patient_number",
    "A medical record or health insurance number",
    "Health",
    _TERMS,
    Nature.IDENTIFIER,
    names="""
        mrn medicalrecord medicalrecordid nhsnumber nhsno medicareid medicarenumber medicaidid medicaidnumber hicn
        healthinsurancenumber insurancenumber insuranceid healthcard versichertennummer
    """,
    hints="mbi nhs medicare medicaid",
    shape=r"[A-Za-z\d -]*\d[A-Za-z\d -]{5,}",
    signs=(Sign(_MEDICARE),),
    examples=("1EG4-TE5-MK73",),
    near_misses=("1SG4-TE5-MK73",),
)

CLINICIAN_NUMBER = DataClass(
    "clinician_number",
    "A US provider's NPI or DEA number",
    "Health",
    _TERMS,
    Nature.IDENTIFIER,
    names="npi deanumber deano",
    hints="dea",
    shape=r"\d{10}|[A-Z][A-Z9]\d{7}",
    signs=(
        Sign(r"[12]\d{9}", _is_npi, share=0.9, when=profiles.several),
        Sign(r"[ABFGMPR][A-Z9]\d{7}", _is_dea_number, share=0.9, when=profiles.several),
    ),
    examples=("1234567893", "1245319599", "1003000126"),
    near_misses=("1234567890",),
)

DIAGNOSIS = DataClass(
    "diagnosis",
    "A diagnosis, in words or as an ICD code",
    "Health",
    (MEDICAL,),
    names="diagnosis diagnoses diagnose diagnostico diagnosi icd icd9 icd10 medicalcondition medicalhistory",
    hints="dx diag",
    personal="dx disease symptom allergy disability",
    shape=r"[A-Z]\d\d\.?[\dA-Z]{0,4}",
    signs=(Sign(r"[A-TV-Z]\d\d\.\d[\dA-Z]{0,3}", share=0.6, when=profiles.not_constant),),
    examples=("E11.9", "J45.909", "S72.001A"),
    near_misses=("A00", "B01"),
)

TREATMENT = DataClass(
    "treatment",
    "A drug or a procedure, in words or as an NDC, CPT or HCPCS code",
    "Health",
    (MEDICAL,),
    names="ndc hcpcs cptcode procedurecode",
    hints="cpt",
    personal="medication prescription",
    shape=r"[A-V\d]\d{3}[\dFTU]|\d{4,5}-\d{3,4}-\d\d?",
    examples=("99213", "0002-7597-01"),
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
