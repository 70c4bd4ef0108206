import pytest

from addi_desktop import removal


@pytest.mark.parametrize(
    ("text", "stays"), [('{"name": "mine"}', True), ('{"providers": []}', False), ('{"prov', False)]
)
def test_another_programs_config_in_the_home_folder_stays(home, text, stays):
    home.config.path.write_text(text)
    removal.remove_files(home.paths)
    assert (home.config.path.exists(), home.paths.state.exists()) == (stays, False)
