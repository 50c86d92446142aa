import pytest

from pipeline.errors import InputError
from pipeline.lake.config import read_config
from pipeline.lake.lake import Lake
from pipeline.lake.layout import CONFIG


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[sources.a]\nlocation = "C:\\Users\\me"', "single quotes"),
        ('[sources.a]\nlocation = "D:\\shop"', "single quotes"),
        ("[sources.a]\nlocation = “shop”", "curly quotes"),
        ("[retention]\ndays =\xa01", "no-break space"),
        ("[retention]\n\ufeff[schedule]", "byte order mark"),
        ("[retention]\ndays = " + "9" * 5000, "digits"),
        ("a = " + "[" * 20_000, "too deeply"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, text, cause):
    lake = Lake.open(tmp_path / "lake", create=True)
    (lake.root / CONFIG).write_bytes(text.encode())
    with pytest.raises(InputError, match=cause):
        read_config(lake)


def test_a_folder_in_place_of_the_file(tmp_path):
    lake = Lake.open(tmp_path / "lake", create=True)
    (lake.root / CONFIG).unlink(missing_ok=True)
    (lake.root / CONFIG).mkdir()
    with pytest.raises(InputError, match="Is a directory"):
        read_config(lake)
