"""Words that say whether the name beside them is a person's, with how much each counts. They are folded."""

from airflow_governance.classify.vocabulary import PEOPLE, THINGS, word_set


def _weights(*groups: tuple[float, str]) -> dict[tuple[str, ...], float]:
    """An underscore joins the words of a phrase."""
    return {tuple(phrase.split("_")): weight for weight, phrases in groups for phrase in phrases.split()}


TITLES = word_set("""
    mr mrs ms miss mx mister dr prof rev fr sgt capt lt col gen sen rep gov hon herr herrn frau mme mlle monsieur madame
    sr sra srta senor senora dona sig signor signora dott dhr mevr mevrouw meneer heer mw senhor senhora dra
""")
CERTAIN = 5.0
"""After a cue of this weight, even an ordinary word is a name."""

_KIN = """
    son daughter brother sister mom mum dad uncle aunt cousin nephew niece grandson granddaughter grandmother grandma
    grandfather grandpa friend neighbor neighbour colleague coworker roommate boyfriend girlfriend fiance fiancee baby
    widow carer caregiver sohn tochter bruder schwester kollege kollegin kundin patientin fils fille frere soeur hijo
    hija hermano hermana esposa esposo zoon dochter
"""
_STANDINGS = """
    kontoinhaber absender empfanger sir dame lord lady madam president senator governor mayor chancellor professor
    sergeant detective lieutenant colonel chairman chairwoman spokesman spokeswoman spokesperson ceo cfo cto founder
    cofounder co-founder songwriter poet novelist painter commenter blogger rapper drummer guitarist vocalist striker
    goalkeeper midfielder champion host chief head pt rn pastor rabbi imam intern trainee attending resident speaker
    organizer winner king queen prince princess pope
"""
ROLES = (PEOPLE - word_set("by por durch payroll personnel lid operator lead")) | word_set(_KIN + _STANDINGS)

BEFORE = _weights(
    (3, " ".join(TITLES)),
    (4, "ms miss dr sr mw heer"),
    (CERTAIN, " ".join(TITLES - word_set("ms miss dr fr col gen sen rep rev sig sr lt gov hon heer mw"))),
    (CERTAIN, "name_is name_'s surname_is named_him named_her call_me calls_me name_ist heisse appelle llamo chiamo"),
    (
        4,
        "surname nee nombre_es naam_is nom_est vorname nachname prenom apellido firstname lastname",
    ),
    (3, "name name_was name_of name_to name_as attn attention c_/_o signed signed_by nom nombre naam nome aka"),
    (
        2.5,
        """
        dear hi hello hey regards sincerely cheers thanks thank_you yours faithfully truly best wishes love congrats
        congratulations bye goodbye hallo liebe lieber grusse grussen gruss danke bonjour cher chere merci cordialement
        this_is groetjes hola estimado estimada gracias saludos atentamente beste groet groeten bedankt ciao grazie
        saluti said says asked replied reports whispered shouted cried answered wrote told tell married marry thanked
        thank interviewed starring featuring spoke_with spoke_to speak_to speak_with speaking_with talk_to talked_to
        talking_to met met_with written_by directed_by sung_by founded_by reviewed_by approved_by seen_by referred_by
        submitted_by reported_by assigned_to belongs_to behalf_of ask_for known_as goes_by i_am i_'m ich_bin je_suis soy
        ik_ben
        """,
    ),
    (
        1.5,
        """
        it_'s named called call ask meet email emailed phoned invite invited hire hired remind inform notify cc ping see
        saw by under sorry morning evening afternoon welcome please per according_to segun selon volgens laut bei
        chez beat mit avec con par door
        """,
    ),
    (0.5, "with to for and let give gave about add old young little"),
    (-0.5, "on"),
    (-1, "via into use our your their its"),
    (-2.5, "runs_on run_on built_on based_on hosted_on uses using install installed supports"),
    (-2, "in at near across around throughout outside inside visit visiting"),
    (
        -2.5,
        """
            the a an this these those new le la les el los las het een ein eine einem einen une il im zum zur die der
            das dem
        """,
    ),
)
AFTER = _weights(
    (2.5, ",_who who ,_whose ,_aged was_born jr sr ,_jr ,_md ,_phd ,_esq ,_rn née nee et_al speaking"),
    (
        2,
        """
        said says asked asks replied wrote writes told tells called phoned rang emailed lives lived died married thinks
        thought believes wants wanted feels felt likes loves knows knew smiled laughed nodded sighed whispered shouted
        cried spoke speak complained complains denies agreed explained confirmed requested mentioned argued admitted
        recalled resigned retired joined moved studied graduated met spent sang looked walked sat stood works worked
        and_i and_his and_her 's_wife 's_husband 's_mother 's_father 's_son 's_daughter 's_family 's_address 's_phone
        's_email 's_account 's_birthday sagte hat wohnt habite vive dijo zei woont
        """,
    ),
    (3, "family boy girl twins"),
    (1.75, "took chose gave saw bought brought won picked tried decided sent heard taught drove wore forgot"),
    (1, "'s is_from is_a was_a is_an was_an here"),
)
TIMES = word_set("today tomorrow yesterday tonight morning afternoon evening back home thanks")
EPONYMS = word_set("disease syndrome law theorem constant principle effect equation sign palsy lymphoma")

OF_PEOPLE = word_set("he she him his her hers himself herself name surname named person born er elle ella hij zij")
SPEAKERS = word_set("i me my you your us who people mein meine ich je mon mi ik mijn")
OF_THINGS = word_set("""
    server servers schema metadata sql cluster pipeline deploy deployed deployment release releases version versions api
    database plugin library repo merge commit config upgrade upgraded install installed software firmware browser app
    node container query cache queue logs build builds model brand stock shares sku pack size colour color kg ml cm mm
    gb miles km north south east west coast river flights ferry population capital $ € £ ® ™
""")
"""Where the talk is of these, a lone name is more likely that of a product or a place."""

PARTICLES = word_set(
    """
        van von der den de del della di da das dos do du la le ten ter te lo los las zur zum bin ibn bint al el af zu y
        d' l'
    """
)

HEADS_OF_THINGS = (THINGS - word_set("person test report file position role title")) | word_set("""
    inc llc llp ltd plc co gmbh ag kg bv nv sa sarl srl spa corporation limited holdings partners associates industries
    systems solutions services technologies labs laboratories motors airlines airways foundation institute society trust
    college academy centre center museum gallery library theatre theater stadium arena cathedral church abbey palace
    castle tower hall house inn cafe bar grill market mall orchestra band records studios press times post journal news
    street st road rd avenue ave lane boulevard square bridge river lake bay beach island islands mountain mountains
    valley falls canyon forest gardens city county province state national international memorial award awards prize cup
    act law rule theorem principle effect equation constant syndrome disease scale test index sign day festival edition
    series pro plus mini ultra max lite cloud studio collection brothers sons foods pharma bakery
""")
"""A name that one of these follows is that of a thing, as in `Stanford University` and `Parkinson's disease`."""
STARTS_OF_THINGS = word_set("""
    saint st san santa sao mount mt lake fort port cape hurricane storm hotel cafe university new north south east west
    los las el rio project operation apache amazon google microsoft
""")
