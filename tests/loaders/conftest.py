import pytest


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="ledger.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
