import pytest

from moneytrail import MoneytrailError, Workspace
from moneytrail.settings import Settings


def test_a_setting_is_remembered_and_the_users_comments_stay(tmp_path):
    Workspace(tmp_path, window="Month")
    file = tmp_path / "moneytrail.toml"
    file.write_text("# agreed with audit\n" + file.read_text())
    Workspace(tmp_path, our_bank='A "bank"\n', window="10d")
    assert Workspace(tmp_path).settings == Settings(window="10d", our_bank='A "bank"\n')
    assert file.read_text().startswith("# agreed with audit\n")


def test_every_commented_example_is_a_valid_setting(tmp_path):
    Workspace(tmp_path).session.create()
    file = tmp_path / "moneytrail.toml"
    file.write_text("\n".join(line[2:] for line in file.read_text().splitlines() if " = " in line))
    assert Workspace(tmp_path).settings.model_fields_set == set(Settings.model_fields)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('window = "fortnight"', "not a length of time"),
        ('window = "0d"', "not a length of time"),
        ('windwo = "week"', "no setting 'windwo'"),
        ('timezone = "Mars/Olympus"', "not a time zone"),
        ("memory_gb = -1", "memory_gb cannot be -1"),
        ('uri = "http://localhost:7474"', "not the address"),
        ('uri = "bolt://neo4j:secret@localhost"', "NEO4J_PASSWORD"),
        ("window = week", "line 1"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, cause):
    (tmp_path / "moneytrail.toml").write_text(text)
    with pytest.raises(MoneytrailError, match=rf"moneytrail\.toml.*{cause}"):
        Workspace(tmp_path)
