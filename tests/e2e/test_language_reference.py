"""The editor annotations and the manual have every word and field that lua/words.lua has."""
import re

from support import SOURCE_DIR, Case


def read(path):
    return (SOURCE_DIR / path).read_text(encoding="utf-8")


class Reference(Case):
    def setUp(self):
        super().setUp()
        language = read("lua/words.lua").split("---@class Word")[1]
        self.words = set(re.findall(r"^  (\w+) = {(?: subject| fields|\n)", language, re.M))
        self.fields = set(re.findall(r"[{,]\s+(\w+) = (?:text|switches|boolean|part|schema|record\(abi)",
                                     language)) - {"subject", "fields"}
        self.assertLessEqual({"release", "stack", "provides"}, self.words)
        self.assertLessEqual({"url", "sha256", "abi", "avoid_ports"}, self.fields)

    def test_the_annotations_have_every_word_and_field(self):
        text = read("lua/annotations.lua")
        self.assertEqual(set(re.findall(r"^(?:function )?(\w+)(?:\(| = false)", text, re.M)), self.words | {"macro"})
        self.assertEqual(set(re.findall(r"^---@field (\w+)", text, re.M)), self.fields)

    def test_the_manual_has_every_word_and_field(self):
        pages = ("recipes", "variants", "network", "sandboxes", "ci")
        text = "".join(read("docs/%s.md" % page) for page in pages)
        self.assertEqual((self.words | self.fields) - set(re.findall(r"`(\w+)[` ]", text)), set())
