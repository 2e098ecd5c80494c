import re

import polib

from tests.conftest import ROOT

CATALOGUE = polib.pofile(str(ROOT / "locale/zh_Hans/LC_MESSAGES/django.po"))
PLACEHOLDER = re.compile(r"%\(\w+\)\w|%[sd%]|\{\w*[^{}\s]*\}|</?\w+")


def test_every_message_is_translated_with_its_placeholders_and_tags():
    assert CATALOGUE.percent_translated() == 100
    for entry in CATALOGUE:
        english, chinese = entry.msgid_plural or entry.msgid, entry.msgstr or entry.msgstr_plural[0]
        assert sorted(PLACEHOLDER.findall(chinese)) == sorted(PLACEHOLDER.findall(english))


def test_a_page_follows_the_browsers_language(viewer):
    assert "最近" in viewer.get("/", headers={"Accept-Language": "zh-CN"}).text
