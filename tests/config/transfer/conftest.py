import json

import pytest


@pytest.fixture
def load(addi, home, tmp_path):
    def run(content, *options, password=None):
        file = tmp_path / "in.txt"
        file.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        flags = () if password is None else ("--password-stdin",)
        result = addi("import", file, *options, *flags, stdin=f"{password}\r\n")
        home.refresh()
        return result

    return run
