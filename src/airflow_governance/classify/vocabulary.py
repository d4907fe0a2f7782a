"""Words of column names that name no data class, but change what the words beside them mean."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PEOPLE = word_set("""
    person people persons customer cust client user usr member patient pat employee emp staff worker student pupil
    teacher instructor tutor applicant candidate contact owner holder cardholder accountholder policyholder insured
    claimant beneficiary borrower cosigner guarantor tenant landlord resident guest passenger traveler traveller driver
    rider buyer seller sender recipient receiver payee donor volunteer subscriber voter citizen player athlete coach
    doctor physician nurse surgeon practitioner clinician attorney lawyer witness victim suspect defendant plaintiff
    officer manager supervisor boss rep salesperson salesrep assignee reporter reviewer approver requester author spouse
    partner husband wife father mother parent guardian child children kin dependent attendee participant respondent
    visitor caller lead technician agent inspector cashier clerk operator signer captain pilot payroll personnel by por
    durch kunde kunden mitarbeiter benutzer nutzer inhaber ansprechpartner mitglied personen schuler cliente empleado
    usuario paciente persona alumno socio titular contacto trabajador employe salarie utilisateur personne eleve
    adherent titulaire dipendente utente paziente clienti funcionario pessoa aluno klant klanten medewerker speler
    spelers lid leden gebruiker impiegato studente estudiante etudiant empregado professor profesor professeur lehrer
    docente medico medecin arzt responsavel responsable hospede huesped gast pasajero passageiro conductor motorista
    pensioner retiree alumni graduate trainee intern nominee inmate prisoner offender shopper purchaser renter lessee
    sponsor referee mentor advisor adviser counselor therapist pharmacist dentist surgeon librarian reader lecturer
    faculty attendant steward chef waiter mechanic courier leser signatory responsible verantwortlicher bearbeiter
    sachbearbeiter propietario proprietaire eigentumer eigentuemer eigenaar intestatario mieter locataire inquilino
    huurder lecteur lector leitor czytelnik uczen lekarz fahrer vendedor vendeur pacjent klient pracownik kund
""")

RECORDS = word_set("""
    order invoice ticket transaction txn payment shipment policy claim contract event batch test file table report sheet
    db database bestellung rechnung auftrag pedido factura commande facture ordine bestelling
""")
"""A table that is called by one of these may well be about people."""

THINGS = RECORDS | word_set("""
    product prod item article part sku model brand company business corp organization organisation org firm vendor
    supplier manufacturer merchant employer store shop branch office warehouse site facility hospital clinic school
    university bank carrier airline airport station hotel restaurant venue park department dept division team group
    project task job role position title category class genre tag label folder path directory schema host server service
    app application package module library repo repository function method process queue topic bucket cluster device
    sensor machine metric campaign channel plan tier course program book film movie album track song playlist game show
    drug medication species breed pet animal plant color colour material ingredient recipe dish font vessel vehicle car
    route asset fund stock ticker currency language tracking lot serial version build release document doc page feature
    setting config rule template storm dag isbn ean upc gtin barcode produkt artikel firma abteilung producto articulo
    empresa proveedor produit societe entreprise fichier prodotto azienda produto bedrijf art artnr teil ersatzteil ware
    lieferant hersteller marke modell filiale lager kurs buch fahrzeug maschine projekt marca modelo tienda almacen
    curso libro pelicula coche vehiculo pieza sucursal escuela colegio centro marque modele fournisseur magasin cours
    livre voiture vehicule arret ligne agence ecole fornitore negozio corso modello veicolo vino fornecedor loja livro
    veiculo merk leverancier winkel boek afdeling towar dostawca sklep browser firmware fw wine
""")

ATTRIBUTES = word_set("""
    id uuid guid key fk sk type kind category class status state flag ind indicator count cnt qty total sum avg mean
    median min max pct percent percentage ratio share score rank level tier band length len size format pattern verified
    valid validated confirmed enabled disabled required allowed present provided exists known opt optin optout consent
    subscribed preference pref sent opened clicked bounced changed updated created modified reset expires expiry
    expiration expired issued date time timestamp ts at on year age days provider domain carrier brand model network
    issuer source method template subject campaign policy strength attempts frequency period currency country region
    population tax fee limit balance version quality grade match ext extension prefix suffix usage area ver prozent
    procent pourcentage porcentaje percentuale anzahl anteil typ tipo statut estado
""")
"""After a class's name, these speak of something about it: `email_verified`, `city_id`."""

QUESTIONS = word_set("""
    is has have had can no num number n nb count cnt use uses allow show send same with without yrs years months days
""")
"""At the start of a name, these make it a flag or a count: `has_phone`, `num_cards`."""

QUALIFIERS = word_set("""
    kod codigo codice numar residenza residencia numer number num no nr nbr nro numero nummer code value val text txt
    str string raw clean normalized formatted masked hash hashed encrypted enc plain full line addr address name home
    work office mobile cell personal private business primary secondary main alt alternate alternative backup other new
    old current previous prev former original orig billing bill shipping ship delivery mailing residential permanent
    emergency legal preferred pickup dropoff start end from to src dst dest origin destination remote local annual
    yearly monthly weekly hourly gross net base amount amt usd eur gbp deg degrees last four digits list data info of
    the de del di du da do der van fixe fijo fisso privat prive particular residencial residence mensile mensual mensuel
    mensal anual annuel annuo bruto brut brutto netto lordo evening daytime night st nd rd th a b c
""")
"""These say which one is meant, or how it is written, and leave the meaning alone: `home_phone_no`."""

COMMON = word_set("""
    index idx row key label reason outcome priority severity rating grade unit units measure weight height width depth
    distance duration speed temperature temp pressure volume area rate age month day week quarter hour minute second
    open close high low change hire hired joined signup registered due paid shipped published founded opened closed
    effective admission discharge visit stop state province county district region territory zone occupation profession
    education industry sector segment score points count total average alter edad eta leeftijd estado etat stato typ
    tipo categoria kategorie jahr ano annee anno jaar provincia bundesland poids gewicht peso titel titulo titre
""")
"""Other ordinary words of column names."""

VAGUE = word_set("""
    col column field var unnamed attr x y z q value result output input target note comment remark description desc
    summary message body content detail answer question response payload extra misc location place beschreibung
    descripcion descrizione descricao omschrijving bemerkung commentaire wert valor valeur
""")
"""A column that is called by one of these could hold anything."""

FIELD_WORDS = word_set("attribute attr key field fieldname property prop parameter param variable question name type")
VALUE_WORDS = word_set("value val answer response wert valor valeur valore waarde")
"""What the two columns of an attribute and value table are called."""

SPELT_OUT = {
    short: word
    for word, shorts in {
        "first": "frst fst", "last": "lst", "middle": "mid mddl", "name": "nm nme", "birth": "brth bth", "date": "dte",
        "address": "adr adrs addrs adress addres", "street": "strt", "city": "cty", "postal": "pstl", "code": "cde",
        "phone": "phn phne fone", "mobile": "mbl mobl", "email": "eml emal", "gender": "gndr gend", "marital": "mrtl",
        "status": "sts stat", "salary": "slry salry", "account": "accnt", "driver": "drvr drv drive", "license": "lcns",
        "passport": "pspt psprt", "password": "pswd psswd pword passw", "number": "numb nmbr", "national": "natl",
        "employee": "empl", "customer": "cstmr", "member": "mbr", "patient": "ptnt", "student": "stu stud",
    }.items()
    for short in shorts.split()
}  # fmt: skip
"""Abbreviations, as schemas with short names have them."""

OF_THE_MAP = word_set("""
    metro subway comuni municipios gemeinden popolazione bahnhof gare estacion stazione airport iata icao runway station
    storm hurricane earthquake quake magnitude weather wind precipitation rainfall population inhabitants census volcano
    river lake mountain peak cities communes municipalities einwohner habitants habitantes abitanti inwoners
""")
"""A table with these words in its name or its columns' names describes places, and not who is there."""

NAMING_KEYS = ("key", "field", "attribute", "property", "name", "label", "type", "system")
NAMED_KEYS = word_set("value values val text old new oldvalue newvalue old_value new_value before after")
"""In an object such as `{"key": "dob", "value": …}`, the first kind says what the second holds."""
