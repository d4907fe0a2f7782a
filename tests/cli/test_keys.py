import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from airflow_governance.hooks.installation import Installation
from airflow_governance.masks.keys import Keyring, read_key_file, rotate_key_file
from tests.support.samples import PEOPLE
from tests.support.site import read_columns


def test_after_a_rotation_old_ciphertexts_open_and_tokens_still_join(site, governance):
    site.rules("{when: {column: first_name}, mask: encrypt}")
    before, path = site.mask(site.write("a.csv", PEOPLE), "out/old.csv"), site.home / "governance/keys"
    first = path.read_text().strip()
    assert governance("key", "rotate", "--json") == {"keys": str(path), "version": 2}
    assert path.read_text().startswith(f"{first},gk1.2.")
    after = site.mask("a.csv", "out/new.csv")
    assert (after["ssn"], after["first_name"][0][:6]) == (before["ssn"], "ge1_2_")
    assert governance("decrypt", "out/*.csv", "c.csv", "--json")["key_versions"] == [1, 2]
    assert read_columns(Path("c.csv"))["first_name"] == ["Maria", "James", "Linda"] * 2
    with Installation().catalog.reading() as session:
        (entry,) = (each for each in session.history.trail(None, 100) if each["action"] == "key rotated")
    assert entry["detail"] == {"version": 2, "keys": str(path), "stored": True}


def test_keys_in_a_connection_are_printed_with_one_more_version(site, governance):
    connection = governance("key", "generate", "--json")
    site.setenv("AIRFLOW_CONN_KEYS", json.dumps(connection))
    site.setenv("AIRFLOW__GOVERNANCE__KEYS_CONN_ID", "keys")
    rotated = governance("key", "rotate", "--json")["password"]
    assert rotated.startswith(connection["password"])
    assert sorted(Keyring.parse(rotated, "").masters) == [1, 2]


def test_rotations_at_once_lose_no_version_and_keep_a_link(site):
    path, link = site.home / "governance/keys", site.folder / "link"
    link.symlink_to(path)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(rotate_key_file, [link] * 16))
    stored = read_key_file(path).masters
    assert len(stored) == 17
    assert all(keys.masters.items() <= stored.items() for keys in answers)
    assert link.is_symlink()
    assert not list(path.parent.glob("tmp*"))


def test_a_missing_or_damaged_key_file_is_not_rotated(site, governance):
    path = site.home / "governance/keys"
    path.write_text("gk1.1.abc")
    assert "are not as" in governance("key", "rotate", status=2)
    assert path.read_text() == "gk1.1.abc"
    path.unlink()
    assert "There is no key" in governance("key", "rotate", status=2)
    assert not path.exists()
