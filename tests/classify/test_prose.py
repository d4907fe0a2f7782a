import json
import re

import pyarrow as pa
import pytest
from faker import Faker
from hypothesis import given
from hypothesis import strategies as st

from airflow_governance.classify import Sought, kinds_in_text, scrub_prose
from airflow_governance.classify.text.prose import spans_in
from airflow_governance.classify.text.rewriting import Rewriter

MARKED = re.compile(r"\[([a-z_]+):(.*?)\]", re.DOTALL)
SPANS = [
    "Spoke with [person_name:Maria Rodriguez] about the refund.",
    "Dear Mr. [person_name:Pudding], thank you.",
    "[person_name:Oluwaseun Adeyemi-Clarke], 34, was not at home. [person_name:Adeyemi-Clarke] rang back.",
    "Minutes by [person_name:J. R. van der Berg] and [person_name:Ji-woo Park]",
    "my name is [person_name:henrik lindqvist] and i lost my card",
    "PLEASE CALL [person_name:ANNA SCHMIDT] TODAY",
    "Thanks,\n[person_name:Zdeněk]",
    "[person_name:Mark] said that the mark was wrong.",
    "Bitte schicken Sie die Rechnung an Frau [person_name:Brandstätter].",
    "Je m'appelle [person_name:Maëlle Marchand] et je suis cliente.",
    "Письмо от [person_name:Иван Петров] пришло вчера",
    "My name is [person_name:田中太郎] ([phone:0490 75 40 81]).",
    "Ask _[person_name:John Smith]_ on **[phone:(415) 555\u20132671]**, SSN _[ssn:536\u201190\u20114399]_.",
    "\x1b[1m[ssn:536-90-4399]\x1b[0m wrote hi\\n[person_name:Maria Okafor]\\n[phone:415-555-2671]",
    "<b>DOB:</b> [birth_date:04/17/1983] <td>[person_name:Jos&eacute; Garc&iacute;a]</td> [email:jane&#64;example.org]",
    "I paid for the order with [credit_card:4111 1111\n1111 1111]. My password is\n[password:Tr0ub4dor&3]",
    "INFO Authorization: Basic [api_token:bWFyaWE6aHVudGVy] and curl -u app:[password:Hunter2secret]",
    "born in Lagos on [birth_date:17 April 1983], née le [birth_date:17 février 1983]",
    "He was seen with [person_name:OKAFOR], [person_name:MARIA].",
    "Senior Engineer\nAcme Corp\n[street_address:12 Mill Road\nLeeds LS6 2AB]",
    "Seen: [person_name:OKAFOR], [person_name:MARIA J] (b. [birth_date:17 April 1983]).",
    "Medicare [medicare_id:1EG4-TE5-MK73].",
    "She lives at [street_address:12 Acacia Avenue, Leeds LS6 2AB] with two cats.",
    "Ship to [street_address:4501 N. Lamar Blvd, Suite 210\nAustin, TX 78751]\nGate code: none",
    "Die neue Anschrift: [street_address:Hauptstraße 34, 69117 Heidelberg].",
    "Livraison au [street_address:8 bis rue des Lilas, 75020 Paris] demain",
    "> [street_address:Calle Mayor 5\n> 28013 Madrid]",
    "post it to [street_address:p.o. box 255]",
    "from [ip_address:2001:db8::7a:91c3] ok",
    "Blocked [ip_address:203.0.113.47]:443 and [ip_address:::ffff:192.0.2.1].",
    "Device [mac_address:00:1a:2b:3c:4d:5e] joined",
    "Charged [credit_card:4111111111111111] twice",
    "[credit_card:5555555555554444] 12/27 from [ip_address:203.0.113.47] 200, or [phone:978-555-0147]",
    "pay into [iban:de89370400440532013000] today",
    "You can reach us on [phone:0490 75 40 81] or [phone:+44 20 7946 0958].",
    "Her driver's licence number is [drivers_license:D1234567].",
    "born on [birth_date:14 March 1961], seen on 2 May 2024",
    "ZIP: [postal_code:60614]",
    "The password is [password:tr0ub4dor&3].",
    "See [url:https://www.linkedin.com/in/someone-1a2b] and [username:@jsmith_77].",
    "Café ☕ [email:josé@correo.example] é [ssn:312-58-7741]",
]
ABOUT_NO_PERSON = [
    "The parcel left the depot in North Carolina on Monday.",
    "Will the bill be paid in May? Mark it as open.",
    "Upgraded Airflow to version 3.4.1.2 on the Kubernetes cluster.",
    "Order 212-555-0147 shipped on 2024-05-01 at 12:22:38 for $1 200 000.",
    "Invoice 4111111111111111 is 30 days late.",
    "Stanford University and Morgan Stanley Holdings opened near Lake Victoria.",
    "Early signs of Parkinson's disease were absent.",
    "A Thrilling Tale of a Dentist And a Robot who must Chase a Shark in Ancient Japan",
    "The password is too short. See https://example.org/help and std::vector.",
    "Die Waschmaschine ist ab morgen wieder lieferbar.",
    "荷物は月曜日に倉庫を出ました。配送状況をご確認ください。",
    "تم شحن الطرد يوم الاثنين من المستودع",
    "Przesyłka opuściła magazyn w poniedziałek. Prosimy o potwierdzenie odbioru.",
    "Посылка покинула склад в понедельник. Ожидайте доставку.",
    "| <SALARY> |\n| 100 | Decorate it with @task.branch",
    "BP 120/80 HR 72 RR 16, listening on 0.0.0.0:7390",
    "It runs on Kubernetes, Jenkins, Kafka and Cassandra, and uses Redis and Grafana.",
    "def client(password: str, username: str = None)",
    "It took 3 hours to drive 120 km of road.",
]


def scrubbed(text, **options):
    return scrub_prose(pa.array([text], pa.string()), **options)[0].as_py()


@pytest.mark.parametrize("marked", SPANS)
def test_just_the_span_is_replaced(marked):
    expected = MARKED.sub(lambda span: f"<{span[1].upper()}>", marked)
    assert scrubbed(MARKED.sub(r"\2", marked)) == expected
    assert scrubbed(expected) == expected


@pytest.mark.parametrize("text", ABOUT_NO_PERSON)
def test_prose_about_no_person_is_unchanged(text):
    assert scrubbed(text) == text


def test_json_stays_json():
    document = {"note": 'Ask "Maria Rodriguez"', "dob": "1961-03-14", "size": 3}
    assert json.loads(scrubbed(json.dumps(document))) == {
        "note": 'Ask "<PERSON_NAME>"',
        "dob": "<BIRTH_DATE>",
        "size": 3,
    }


def test_spared_classes_stay_and_own_patterns_go():
    text = "Maria Rodriguez (E123456) is at maria.rodriguez@example.org"
    expected = "<PERSON_NAME> (<STAFF>) is at maria.rodriguez@example.org"
    assert scrubbed(text, sought=Sought(frozenset({"email"}), {"staff": r"^E\d{6}$"})) == expected


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"(?i)^case-\d{4}$", "see Case-1234 now", "see <OWN> now"),
        (r"^AB\d{4}$|^CD\d{4}$", "AB1234 CD5678 XAB1234", "<OWN> <OWN> XAB1234"),
        (r"TK\d{3}|TK\d{3}-\d{4}", "file_TK123-4567.pdf", "file_<OWN>.pdf"),
        (r"\$[^a-z ]{3}", "é $A^B", "é <OWN>"),
    ],
)
def test_a_pattern_for_whole_values_is_found_within_text(pattern, text, expected):
    assert scrubbed(text, sought=Sought(patterns={"own": pattern})) == expected


def test_kinds_are_counted_by_value():
    texts = pa.array(["Ask Maria Rodriguez or Anna Schmidt", "kim@example.org", "Nothing here", None])
    assert kinds_in_text(texts) == {"person_name": 1, "email": 1}


@pytest.mark.parametrize("locale", ["en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL"])
def test_generated_people_are_removed(locale):
    fake = Faker(locale)
    fake.seed_instance(1)
    makers = {
        fake.name: 0.95,
        fake.street_address: 0.8,
        fake.email: 1,
        fake.iban: 1,
        fake.ipv6: 1,
        fake.phone_number: 0.95,
    }
    for make, least in makers.items():
        values = [make() for _ in range(100)]
        outputs = scrub_prose(pa.array([f"Please send it to {value} when you can" for value in values])).to_pylist()
        left = [
            set(re.findall(r"\w{4,}", value)) & set(re.findall(r"\w{4,}", out))
            for value, out in zip(values, outputs, strict=True)
        ]
        assert (
            sum(not words - {"Herr", "Frau", "Prof", "Miss", "Dott", "Dipl", "Univ"} for words in left) >= 100 * least
        ), make


PIECES = st.sampled_from([piece for marked in SPANS for piece in re.split(r"(\s)", MARKED.sub(r"\2", marked))])


@given(
    st.lists(st.none() | st.text() | st.lists(PIECES | st.text(max_size=2)).map("".join), max_size=6), st.integers(0, 2)
)
def test_an_array_is_scrubbed_as_its_values_are(texts, start):
    expected = [text and Rewriter(spans_in)(text) for text in texts[start:]]
    assert scrub_prose(pa.array(texts, pa.string())[start:]).to_pylist() == expected


def test_public_sentences(shared):
    samples = [json.loads(line) for line in (shared / "data/text/spans.jsonl").read_text(encoding="utf-8").splitlines()]
    outputs = scrub_prose(pa.array([sample["text"] for sample in samples])).to_pylist()
    for entity in ("PERSON", "STREET_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD", "EMAIL_ADDRESS"):
        gone = [
            sample["text"][start:end] not in output
            for sample, output in zip(samples, outputs, strict=True)
            for start, end, kind in sample["spans"]
            if kind == entity
        ]
        assert sum(gone) >= 0.97 * len(gone), entity
