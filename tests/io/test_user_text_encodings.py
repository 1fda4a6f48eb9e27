import pytest

from gpr.io.user_text import read_text
from gpr.models import MODELS_DIR


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "gbk"])
@pytest.mark.parametrize("word", ["仰拱", "拱顶", "左边墙"])
def test_one_chinese_word_in_an_english_file_is_read_as_typed(tmp_path, encoding, word):
    text = (MODELS_DIR.parent / "demo/survey.toml").read_text("utf-8").replace('"crown"', f'"{word}"').strip()
    assert word in text
    (path := tmp_path / "survey.toml").write_bytes(text.encode(encoding))
    assert read_text(path) == text
