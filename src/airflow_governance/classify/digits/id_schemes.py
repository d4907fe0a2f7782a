"""The schemes by which states number people, as far as python-stdnum can tell their numbers from others.

A scheme with no check digit and no form of its own, such as Argentina's DNI, is found only by its column's name.
"""

from dataclasses import dataclass

from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import Sign, telltale
from airflow_governance.classify.digits.check_digits import DIGIT_AND_DATE, ONE_DIGIT, TWO_DIGITS, checked
from airflow_governance.classify.digits.checksums import valid_as

_DAY, _MONTH = r"[0-3]\d", r"(?:0[1-9]|1[0-2])"
_DMY, _YMD = rf"{_DAY}{_MONTH}\d\d", rf"\d\d{_MONTH}{_DAY}"
_FORM_ONLY = 0.5
_DATE_ONLY = 0.4
"""Schemes with no check digit."""


@dataclass(frozen=True)
class Scheme:
    """
    :param module: The python-stdnum module that checks it. It is imported only for a column that has the pattern.
    :param pattern: The usual ways to write it, in RE2.
    :param chance: How often something else that has the pattern passes the check. None if nothing else has it.
    :param shared: Whether companies or things are numbered in the same way, so that it takes a table of people.
    """

    module: str
    pattern: str
    example: str
    chance: float | None = ONE_DIGIT
    shared: bool = False

    @property
    def sign(self) -> Sign:
        check = valid_as(self.module)
        if self.chance is None:
            return telltale(self.pattern, check)
        when = _spans_a_generation if self.chance == _DATE_ONLY else None
        return checked(self.pattern, check, self.chance, among_people=self.shared, when=when)


def _spans_a_generation(column: Column) -> bool:
    """Order numbers can begin with a date too, but of only a few years."""
    enough = min(8, len(column.probe) / 4)
    return all(len({text[start : start + 2] for text in column.probe}) >= enough for start in (0, 2, 4))


NATIONAL_SCHEMES = (
    Scheme("at.vnr", rf"[1-9]\d{{3}} ?{_DMY}", "1237 010180", DIGIT_AND_DATE),
    Scheme("be.eid", r"\d{3}-\d{7}-\d\d", "591-1917064-58", TWO_DIGITS, shared=True),
    Scheme("be.ssn", r"\d\d[. ]?[0-5]\d[. ]?[0-3]\d[ -]?\d{3}[. -]?\d\d", "85.07.30-033.28", 2 * TWO_DIGITS),
    Scheme("bg.egn", rf"\d\d[0-5]\d{_DAY}\d{{4}}", "8032056031", DIGIT_AND_DATE),
    Scheme("bg.pnf", r"\d{10}", "7111042925"),
    Scheme("ca.sin", r"\d{3}[ -]\d{3}[ -]\d{3}", "123-456-782"),
    Scheme("ca.sin", r"\d{9}", "123456782", shared=True),
    Scheme("ch.ssn", r"756\d{10}", "7569217076985", DIGIT_AND_DATE),
    Scheme("cl.rut", r"\d\d?\.\d{3}\.\d{3}-[\dkK]", "12.531.909-2", None),
    Scheme("cl.rut", r"[12]?\d{7}-[\dkK]", "12531909-2"),
    Scheme("cn.ric", rf"[1-8]\d{{5}}(?:19|20){_YMD}\d{{3}}[\dXx]", "360426199101010071", TWO_DIGITS),
    Scheme("cr.cpf", r"0?[1-9]-\d{4}-\d{4}", "3-0455-0175", _FORM_ONLY, shared=True),
    Scheme("cu.ni", rf"{_YMD}\d{{5}}", "91021027775", _DATE_ONLY, shared=True),
    Scheme("cz.rc", rf"\d\d[0-8]\d{_DAY}/?\d{{4}}", "710319/2745", DIGIT_AND_DATE),
    Scheme("dk.cpr", rf"{_DMY}-?\d{{4}}", "211062-5629", _DATE_ONLY, shared=True),
    Scheme("do.cedula", r"\d{3}-\d{7}-\d", "001-1391820-5"),
    Scheme("do.cedula", r"\d{11}", "00113918205", shared=True),
    Scheme("ec.ci", r"[0-35]\d[0-6]\d{6}-?\d", "1714307103"),
    Scheme("ee.ik", rf"[1-8]{_YMD}\d{{4}}", "36805280109", DIGIT_AND_DATE),  # Lithuania's too
    Scheme("es.dni", r"\d{8}-?[A-Z]", "54362315K", None),
    Scheme("es.nie", r"[XYZ]-?\d{7}-?[A-Z]", "X2482300W", None),
    Scheme("fi.hetu", rf"{_DMY}[-+A-FU-Y]\d{{3}}[\dA-Y]", "131052-308T", TWO_DIGITS),
    Scheme("fr.nir", r"[12](?: ?[\dAB]){14}", "2 95 10 99 126 111 93", TWO_DIGITS),
    Scheme("gb.upn", r"[A-Z]\d{11}[\dA-Z]", "B801200005001", DIGIT_AND_DATE),
    Scheme("gr.amka", rf"{_DMY}\d{{5}}", "01013099997", DIGIT_AND_DATE),
    Scheme("hr.oib", r"\d{11}", "33392005961"),
    Scheme("id.nik", rf"[1-9]\d{{5}}[0-7]\d{_MONTH}\d{{6}}", "3171011708450001", DIGIT_AND_DATE),
    Scheme("ie.pps", r"\d{7}[A-W][ABHTWX]?", "6433435F", DIGIT_AND_DATE),
    Scheme("il.idnr", r"\d{7,8}-?\d", "039337423", shared=True),
    Scheme("in_.aadhaar", r"[2-9]\d{3}[ -]?\d{4}[ -]?\d{4}", "2341 2341 2346"),
    Scheme("in_.epic", r"[A-Z]{3}\d{7}", "WKH1186253"),
    Scheme("in_.vid", r"[2-9]\d{3}(?: ?\d{4}){3}", "2341234123412341"),
    Scheme("is_.kennitala", rf"{_DMY}-?\d{{3}}[09]", "120174-3399", DIGIT_AND_DATE),
    Scheme("jp.in_", r"\d{4}[ -]?\d{4}[ -]?\d{4}", "6214 9832 0257"),
    Scheme("kr.rrn", rf"{_YMD}-?\d{{7}}", "971013-9019902", DIGIT_AND_DATE),
    Scheme("lv.pvn", rf"(?:{_DMY}|32\d{{4}})-?\d{{5}}", "161175-19997", DIGIT_AND_DATE),
    Scheme("mu.nid", rf"[A-Z]{_DMY}\d{{6}}[\dA-Z]", "A0101901234563", DIGIT_AND_DATE),
    Scheme("my.nric", rf"{_YMD}-\d\d-\d{{4}}", "770305-02-1234", _DATE_ONLY),
    Scheme("my.nric", rf"{_YMD}\d{{6}}", "770305021234", _DATE_ONLY, shared=True),
    Scheme("nl.bsn", r"\d{4}\.?\d\d\.?\d{3}", "111222333"),
    Scheme("nl.onderwijsnummer", r"10\d{7}", "101222331"),
    Scheme("no.fodselsnummer", r"[0-7]\d[0145]\d{3} ?\d{5}", "151086 95088", TWO_DIGITS),
    Scheme("pe.cui", r"\d{8}-[\dA-K]", "10117410-2", 2 * ONE_DIGIT),
    Scheme("pk.cnic", r"[1-7]\d{4}-\d{7}-\d", "34201-0891231-8", ONE_DIGIT),
    Scheme("pl.pesel", rf"\d{{4}}{_DAY}\d{{5}}", "44051401359", DIGIT_AND_DATE),
    Scheme("pt.cc", r"\d{8} ?\d ?[A-Z]{2}\d", "00000000 0 ZZ4"),
    Scheme("ro.cnp", rf"[1-9]{_YMD}\d{{6}}", "1630615123457", DIGIT_AND_DATE),
    Scheme("se.personnummer", rf"(?:19|20)?\d\d{_MONTH}\d\d[-+]?\d{{4}}", "880320-0016", DIGIT_AND_DATE),
    Scheme("si.emso", rf"{_DAY}{_MONTH}[09]\d{{8}}", "0101006500006", DIGIT_AND_DATE),  # And its neighbours' JMBG
    Scheme("th.pin", r"[1-8][ -]?\d{4}[ -]?\d{5}[ -]?\d\d[ -]?\d", "3100600445635"),
    Scheme("tr.tckimlik", r"[1-9]\d{9}[02468]", "17291716060", TWO_DIGITS),
    Scheme("za.idnr", rf"{_YMD} ?\d{{4}} ?[01]\d ?\d", "7503305044089", DIGIT_AND_DATE),
)

TAX_SCHEMES = (
    Scheme("ar.cuit", r"2[0347]-?\d{8}-?\d", "20-05536168-2"),
    Scheme("at.tin", r"\d\d[ -]?\d{3}/\d{4}", "59-119/9013", shared=True),
    Scheme("au.tfn", r"\d{3} ?\d{3} ?\d{2,3}", "123 456 782"),
    Scheme("az.voen", r"\d{9}2", "1400057422"),
    Scheme("br.cpf", r"\d{9}-?\d\d", "39053344705", TWO_DIGITS),
    Scheme("by.unp", r"[ABCEHKM]{2}\d{7}", "MA1953684"),
    Scheme("co.nit", r"\d{1,3}(?:\.?\d{3}){2,3}-\d", "213.123.432-1", shared=True),
    Scheme("de.idnr", r"[1-9]\d ?\d{3} ?\d{3} ?\d{3}", "36 574 261 809", TWO_DIGITS),
    Scheme("ec.ruc", r"[0-3]\d[0-5]\d{7}-?001", "1714307103001"),
    Scheme("es.nif", r"[KLM]\d{7}[A-Z]", "M1234567L", DIGIT_AND_DATE),
    Scheme("fr.nif", r"[0-3]\d(?: ?\d){11}", "3023217600053", TWO_DIGITS),
    Scheme("gb.utr", r"\d{5} ?\d{5}", "1955839661", shared=True),
    Scheme("gh.tin", r"P00\d{7}[\dX]", "P0008816751"),
    Scheme("gr.vat", r"[01]\d{8}", "094259216", shared=True),
    Scheme("gt.nit", r"\d{6,8}-[\dK]", "576937-K", shared=True),
    Scheme("id.npwp", r"\d\d\.\d{3}\.\d{3}\.\d-\d{3}\.\d{3}", "01.312.166.0-091.000", shared=True),
    Scheme("in_.pan", r"[A-Z]{3}P[A-Z]\d{4}[A-Z]", "ACUPA7085R", DIGIT_AND_DATE),
    Scheme("ke.pin", r"A\d{9}[A-Z]", "A004416331M", _FORM_ONLY, shared=True),
    Scheme("mx.rfc", rf"[A-Z&Ñ]{{4}}[ -]?{_YMD}[ -]?[A-Z\d]{{2}}[\dA]", "GODE561231GR8", ONE_DIGIT),
    Scheme("mz.nuit", r"1\d{8}", "101935620"),
    Scheme("nz.ird", r"\d{2,3}-?\d{3}-?\d{3}", "49-098-576", shared=True),
    Scheme("pe.ruc", r"1[057]\d{9}", "10054148289"),
    Scheme("pl.nip", r"\d{3}-?\d\d-?\d-?\d-?\d-?\d\d", "856-734-62-15", shared=True),
    Scheme("pt.nif", r"[1-3]\d\d ?\d{3} ?\d{3}", "123456789"),
    Scheme("py.ruc", r"\d{6,7}-\d", "2660415-9", shared=True),
    Scheme("ru.inn", r"\d{12}", "123456789047", TWO_DIGITS),
    Scheme("si.ddv", r"[1-9]\d{7}", "50223054", shared=True),
    Scheme("sv.nit", rf"[019]\d{{3}}-?{_DMY}-?\d{{3}}-?\d", "0614-050707-104-8", shared=True),
    Scheme("tr.vkn", r"\d{10}", "4540536920", shared=True),
    Scheme("ua.rntrc", r"[1-4]\d{9}", "1759013776"),
    Scheme("ve.rif", r"[VE]-?\d{8}-?\d", "V-11470283-4"),
    Scheme("vn.mst", r"\d{10}", "0100233488", shared=True),
    Scheme("za.tin", r"[0-39]\d{9}", "0001339050", shared=True),
)
