"""Traits that many people share. They have few possible values, so a hash would not hide them."""

from airflow_governance.classify import as_a_whole, lexicon, patterns
from airflow_governance.classify.data_class import DEMOGRAPHICS, DataClass, Kind, Sign
from airflow_governance.classify.patterns import any_of

_CODED = ~Kind.DATE
_GENDERS = any_of("""
    male female man woman non_binary nonbinary männlich weiblich divers
    homme femme masculin féminin hombre mujer masculino
    femenino feminino masculine feminine maschile femminile kobieta mężczyzna mannelijk vrouwelijk maschio femmina vrouw
    genderqueer genderfluid agender
""")
_RACES = any_of("""
    white black asian hispanic latino latina caucasian african_american black_or_african_american native native_american
    american_indian pacific_islander hawaiian multiracial nonhispanic non_hispanic hispanic_or_latino
    not_hispanic_or_latino mixed other branc[oa] pret[oa] pard[oa] amarel[oa] ind[ií]gena blanc[oa] negr[oa] mestiz[oa]
""")
_MARITAL = any_of("""
    single married divorced widowed widow separated never_married ledig verheiratet geschieden verwitwet célibataire
    marié(?:e|\\(e\\))? divorcé(?:e|\\(e\\))? pacsé(?:e|\\(e\\))?
    veu(?:f|ve|f\\(ve\\))
    (?:solter|casad|divorciad|viud|solteir|viúv)(?:[oa]|o/a|o\\(a\\)) celibe nubile coniugat[oa] gehuwd ongehuwd
""")
_RELIGIONS = any_of("""
    christian(?:ity)? catholic roman_catholic protestant orthodox muslim islam jewish judaism hindu(?:ism)? buddhis[tm]
    sikh(?:ism)? atheist agnostic katholisch evangelisch
""")

GENDER = DataClass(
    "gender",
    "A person's sex or gender",
    "PII",
    (DEMOGRAPHICS,),
    names="""
        gender sex genderidentity pronouns geschlecht sexe sexo sesso geslacht plec pohlavi cinsiyet jeniskelamin
        sukupuoli 性别 pohlavie kjonn gioitinh φύλο genderid sexid
    """,
    hints="genre genero genere kon male female ismale isfemale",
    personal="genero genere kon spol nem gen пол стать",
    shape=f"{_GENDERS}|[MFWHVKmfwhvk]|{patterns.FLAG}",
    signs=(
        Sign(_GENDERS, share=0.6, certain=True),
        Sign("[MFmf]", share=0.9, when=as_a_whole.not_constant),
        Sign("[MWVHKFmwvhkf]", share=0.98, when=as_a_whole.not_constant, among_people=True),
    ),
    kinds=_CODED,
    examples=("female", "Male", "non-binary"),
    near_misses=("S", "M", "L"),
)

HONORIFIC = DataClass(
    "honorific",
    "A form of address, which tells gender and often marital status",
    "PII",
    (DEMOGRAPHICS,),
    names="salutation honorific anrede civilite",
    shape=patterns.HONORIFIC,
    signs=(Sign(patterns.HONORIFIC, certain=True),),
    kinds=Kind.TEXT,
    examples=("Mr.", "Mrs.", "Ms"),
    near_misses=("General Manager",),
)

ETHNICITY = DataClass(
    "ethnicity",
    "A person's race or ethnic group",
    "PII",
    (DEMOGRAPHICS,),
    names="ethnicity ethnic ethnicgroup ethnicorigin raceethnicity etnia ethnie caste",
    hints="race raza raca cor",
    personal="race raza raca",
    shape=_RACES,
    signs=(
        Sign(_RACES, share=0.7, when=lambda column: column.share(any_of("white black other mixed native")) < 0.97),
        Sign(r"\D+", lexicon.is_nationality, share=0.6, when=as_a_whole.several, among_people=True, unnamed=True),
    ),
    kinds=_CODED,
    examples=("White", "Asian", "Hispanic"),
    near_misses=("White", "Black"),
)

MARITAL_STATUS = DataClass(
    "marital_status",
    "Whether a person is married",
    "PII",
    (DEMOGRAPHICS,),
    names="""
        marital maritalstatus marstat civilstatus married familienstand etatcivil situationfamiliale estadocivil
        statocivile burgerlijkestaat marstatus marriagestatus relationshipstatus stancywilny civilstand
    """,
    shape=_MARITAL,
    signs=(
        Sign(_MARITAL, share=0.7, when=as_a_whole.not_constant, certain=True),
        Sign("[MSDW]", share=0.98, when=as_a_whole.not_constant, near=DEMOGRAPHICS),
    ),
    kinds=_CODED,
    examples=("Single", "married", "Divorced"),
    near_misses=("Single", "Double", "Suite"),
)

RELIGION = DataClass(
    "religion",
    "A person's religion",
    "PII",
    (DEMOGRAPHICS,),
    names="religion religiousaffiliation konfession religione religiao religie wyznanie",
    personal="faith",
    shape=_RELIGIONS,
    signs=(Sign(_RELIGIONS, share=0.6, when=as_a_whole.not_constant),),
    kinds=_CODED,
    examples=("Catholic", "Muslim", "Hindu"),
)

NATIONALITY = DataClass(
    "nationality",
    "The state that a person is a citizen of",
    "PII",
    (DEMOGRAPHICS,),
    names="""
        nationality citizenship staatsangehorigkeit staatsangehoerigkeit nationalitat nationalite nacionalidad
        nazionalita cittadinanza nacionalidade nationaliteit staatsburgerschaft staatsbuergerschaft narodowosc
        obywatelstwo
    """,
    examples=("Irish",),
)

PERSONAL_TRAIT = DataClass(
    "personal_trait",
    "Another protected trait, such as sexual orientation, politics or a criminal record",
    "PII",
    (DEMOGRAPHICS,),
    names="""
        sexualorientation sexuality politicalaffiliation politicalparty partyaffiliation unionmembership veteranstatus
        criminalrecord immigrationstatus
    """,
    kinds=_CODED,
    examples=("independent",),
)
