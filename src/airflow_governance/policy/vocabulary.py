"""Classifications, terms and data classes: the built-in ones with those that the policy file adds."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from airflow_governance.classify import BUILT_IN_CLASSES, BUILT_IN_TERMS, DataClass, Nature, custom_class
from airflow_governance.classify.classes.free_form import NESTED_DATA
from airflow_governance.classify.custom import installed_function
from airflow_governance.classify.likeness import goes_by
from airflow_governance.datasets.text import is_number
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.findings import Finding
from airflow_governance.model.names import spellings_of
from airflow_governance.model.sources import Source
from airflow_governance.model.tags import EXPIRES_ON, RETAIN_DAYS, Label, Tag
from airflow_governance.policy.document import Classification, DataClassEntry, Document, Term
from airflow_governance.policy.yaml_file import Address, YamlFile

SENSITIVE = "Sensitive"
_ATTRIBUTE_FORMS: dict[str, tuple[Callable[[str], object], str]] = {
    "date": (dt.date.fromisoformat, "a date such as 2030-12-31"),
    "number": (float, "a number"),
    "days": (lambda text: range(1, 1_000_000).index(int(text)), "a whole number of days, from 1"),
    "text": (str, "text"),
}
_EXTENDED = "+"
"""Ends the name of a detector that adds the user's own patterns or names to a built-in class."""

_BUILT_IN_CLASSIFICATIONS = {
    SENSITIVE: Classification.model_construct(
        parent=None, description="Is masked in every copy, unless a rule keeps it"
    ),
    "PII": Classification.model_construct(description="Identifies or describes a person"),
    "Financial": Classification.model_construct(description="Cards, accounts and pay"),
    "Health": Classification.model_construct(description="A person's conditions and care"),
    "Credential": Classification.model_construct(description="Passwords, keys and tokens"),
}


def class_of(detector: str) -> str:
    """The data class that the detector of this name finds."""
    return detector.removesuffix(_EXTENDED)


@dataclass(frozen=True)
class Reference:
    data_class: str
    source: Source
    column: str


class Vocabulary:
    def __init__(self, document: Document, file: YamlFile) -> None:
        self._file = file
        self.classifications = _BUILT_IN_CLASSIFICATIONS | document.classifications
        self.terms = {name: Term.model_construct(description=text) for name, text in BUILT_IN_TERMS.items()}
        self.terms |= document.terms
        self.data_classes = {each.name: each for each in BUILT_IN_CLASSES}
        self._extensions: list[DataClass] = []
        self.references: dict[str, Reference] = {}
        """By the name of the detector, the column whose values it has yet to be given."""
        self.switched_off = frozenset(name for name, entry in document.data_classes.items() if not entry.enabled)
        # A built-in term such as Location groups data classes, and says nothing of a column that is called so.
        self._term_names = {
            name: (*(() if name in BUILT_IN_TERMS else [name]), *term.names) for name, term in document.terms.items()
        }
        for name in document.classifications:
            self._check_classification(name)
        for name, term in document.terms.items():
            self.check(("terms", name, "classification"), "classification", [term.classification], self.classifications)
        for name, entry in document.data_classes.items():
            self._add_data_class(name, entry)

    def check(self, address: Address, kind: str, names: Iterable[str | None], known: Iterable[str]) -> None:
        for name in names:
            if name is not None and name not in known:
                raise self._file.error(address, f"there is no {kind} {name!r}.{did_you_mean(name, known)}")

    @property
    def detectors(self) -> list[DataClass]:
        return [*self.data_classes.values(), *self._extensions]

    def detects(self, detector: DataClass, label: Label) -> bool:
        """Whether a scan with this detector looks for the label."""
        return class_of(detector.name) == label.data_class and label.data_class not in self.switched_off

    @property
    def own_patterns(self) -> dict[str, str]:
        """By data class, the policy's patterns for what is sensitive."""
        own = ((class_of(each.name), each.shape) for each in self.detectors if each.is_custom)
        return {name: pattern for name, pattern in own if pattern and self.is_sensitive(self.label(name))}

    def terms_called(self, column: str) -> list[Label]:
        """The policy's terms that a column's name stands for."""
        terms = (term for term, names in self._term_names.items() if any(goes_by(column, name) for name in names))
        return [self._term_label(term) for term in terms]

    def label_of(self, finding: Finding) -> Label:
        return Label(finding.classification or "", class_of(finding.data_class))

    def label(self, name: str) -> Label:
        """The label that a person means by a classification, a data class or a term."""
        labels = self._labels
        spellings = [name] if name in labels else spellings_of(name, labels)
        if not spellings:
            raise UsageError(f"There is no classification, data class or term {name!r}.{did_you_mean(name, labels)}")
        return labels[spellings[-1]]

    @cached_property
    def _labels(self) -> dict[str, Label]:
        labels = {term: self._term_label(term) for term in self.terms}
        labels |= {name: Label(each.classification or "", name) for name, each in self.data_classes.items()}
        return labels | {name: Label(name) for name in self.classifications}

    def _term_label(self, term: str) -> Label:
        # A built-in term groups sensitive data classes, so to tag a column with it is to call it sensitive.
        return Label(self.terms[term].classification or (SENSITIVE if term in BUILT_IN_TERMS else ""), term=term)

    def terms_of(self, label: Label) -> set[str]:
        data_class = self.data_classes.get(label.data_class)
        return {*(data_class.terms if data_class else ()), label.term} - {""}

    def classifications_of(self, label: Label) -> set[str]:
        """Its own, those of its terms, and all above them."""
        of_terms = (self.terms[term].classification for term in self.terms_of(label) if term in self.terms)
        return {above for name in (label.classification, *of_terms) for above in self._ancestry(name)}

    def is_sensitive(self, label: Label) -> bool:
        return SENSITIVE in self.classifications_of(label)

    def covers(self, wide: Label, narrow: Label) -> bool:
        """Whether a column with the narrow label has the wide one too, as an email is PII."""
        if wide.data_class:
            return wide.data_class == narrow.data_class
        return (
            wide.term in self.terms_of(narrow) if wide.term else wide.classification in self.classifications_of(narrow)
        )

    def nature(self, label: Label) -> Nature:
        data_class = self.data_classes.get(label.data_class)
        return data_class.nature if data_class else Nature.OTHER

    def could_be_in(self, tag: Tag, type_: pa.DataType) -> bool:
        """Whether a tag that is only assumed is possible in a column of this type."""
        data_class = self.data_classes.get(tag.label.data_class)
        if not tag.assumed:
            return True
        if pa.types.is_boolean(type_):
            return False
        if data_class is None or not data_class.examples:
            return True
        if pa.types.is_temporal(type_):
            return data_class.nature is Nature.DATE
        return not is_number(type_) or any(not any(map(str.isalpha, example)) for example in data_class.examples)

    def check_attributes(self, label: Label, attributes: Mapping[str, str]) -> None:
        declared = (self.classifications.get(name) for name in self.classifications_of(label))
        types: dict[str, str] = {key: kind for each in declared if each for key, kind in each.attributes.items()}
        types |= {EXPIRES_ON: "date", RETAIN_DAYS: "days"}
        for key, value in attributes.items():
            if key not in types:
                raise UsageError(
                    f"{label} has no attribute {key!r}.{did_you_mean(key, types)} Declare it in the policy file."
                )
            check, form = _ATTRIBUTE_FORMS[types[key]]
            try:
                check(value)
            except ValueError:
                raise UsageError(f"The attribute {key!r} has to be {form}.") from None

    def _ancestry(self, name: str | None) -> list[str]:
        line: list[str] = []
        while name and name not in line:
            line.append(name)
            # The catalog can hold a classification that only another policy file declares. Unknown is never clean.
            name = self.classifications[name].parent if name in self.classifications else SENSITIVE
        return line

    def _check_classification(self, name: str) -> None:
        address = ("classifications", name)
        self.check((*address, "parent"), "classification", [self.classifications[name].parent], self.classifications)
        if name in _BUILT_IN_CLASSIFICATIONS and (name == SENSITIVE or SENSITIVE not in self._ancestry(name)):
            raise self._file.error(
                address, f"{name!r} is built in, and has to stay sensitive. Use a `keep` rule instead."
            )
        last = self.classifications.get(self._ancestry(name)[-1])
        if last and last.parent:
            raise self._file.error(address, f"the parents of {name!r} go round in a circle.")

    def _add_data_class(self, name: str, entry: DataClassEntry) -> None:
        address = ("data_classes", name)
        self.check((*address, "terms"), "term", entry.terms, self.terms)
        self.check((*address, "classification"), "classification", [entry.classification], self.classifications)
        built_in = self.data_classes.get(name)
        if not entry.enabled and (not built_in or name == NESTED_DATA.name):
            hint = " Switch off the classes in its fields." if built_in else did_you_mean(name, self.data_classes)
            raise self._file.error(address, f"{name!r} is not a built-in data class that can be switched off.{hint}")
        if not built_in and not entry.can_be_found:
            needs = "needs a pattern, names, values, a reference or a function"
            raise self._file.error(address, f"the data class {name!r} {needs}.{did_you_mean(name, self.data_classes)}")
        of_terms = next(filter(None, (self.terms[term].classification for term in entry.terms)), None)
        classification = entry.classification or (built_in and built_in.classification) or of_terms
        terms = (*(built_in.terms if built_in else ()), *entry.terms)
        if built_in:
            self.data_classes[name] = replace(built_in, classification=classification, terms=terms)
        if not entry.can_be_found:
            return
        try:
            function = installed_function(entry.function) if entry.function else None
        except ValueError as error:
            raise self._file.error((*address, "function"), str(error)) from None
        try:
            declared = custom_class(
                name,
                classification=classification or (None if built_in else SENSITIVE),
                terms=terms,
                description=entry.description,
                pattern=entry.pattern,
                names=entry.names,
                values=entry.values,
                function=function,
            )
        except ValueError as error:
            raise self._file.error((*address, "pattern"), f"{error}.") from None
        if built_in:
            declared = replace(declared, name=name + _EXTENDED)
            self._extensions.append(declared)
        else:
            self.data_classes[name] = declared
        if entry.reference:
            source = entry.reference.source(self._file.path.absolute().parent)
            self.references[declared.name] = Reference(name, source, entry.reference.column)
