import pytest
from argon2 import PasswordHasher, profiles


@pytest.fixture(scope="module", autouse=True)
def _quick_hashes():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("moneytrail.desk.people._hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))
        yield
