import pytest

from gpr.io.user_text import read_text
from gpr.models import MODELS_DIR
from gpr_utils.encoding import decode_text


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "gbk"])
@pytest.mark.parametrize("word", ["仰拱", "拱顶", "左边墙"])
def test_one_chinese_word_in_an_english_file_is_read_as_typed(tmp_path, encoding, word):
    text = (MODELS_DIR.parent / "demo/survey.toml").read_text("utf-8").replace('"crown"', f'"{word}"').strip()
    assert word in text
    (path := tmp_path / "survey.toml").write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("text", ["größe\n", "start,end,Überdeckung\n", 'name = "voûte à 20°C"'])
def test_western_windows_text_is_not_taken_for_chinese(text):
    assert decode_text(text.encode("cp1252")) == text


def test_what_is_not_text_is_refused():
    with pytest.raises(ValueError, match="not text"):
        decode_text(bytes(range(256)) * 4)
