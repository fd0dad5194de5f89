"""The man page says what the program does."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from program import BUILD, ProgramTest

SOURCE = Path(os.environ["test_source_dir"])  # noqa: SIM112 (run-test names it)
# A release has the page; a checkout builds it.
PAGE = next(filter(Path.exists, [BUILD / "docs/tilefly.1", SOURCE / "docs/tilefly.1"]), None)


@unittest.skipIf(PAGE is None, "the page was not built")
class ManualTest(ProgramTest):
    def test_every_command_has_a_subsection_with_just_its_flags(self):
        plain = re.sub(r"\\f[BIR]", "", PAGE.read_text()).replace("\\-", "-")
        documented = {
            tuple(name.split()): set(re.findall(r"^\.TP\n(-\S+)", body, re.M)) | {"--help"}
            for name, body in re.findall(r"^\.SS tilefly((?: [a-z][\w-]*)+)(.*?)(?=^\.S)", plain, re.M | re.S)
        }
        self.assertIn("--axes", documented["fft",])
        self.assertEqual(documented, {path: flags for path, flags in self.commands() if path})

    def test_it_has_every_variable_of_the_reference(self):
        table = (SOURCE / "docs/reference.md").read_text().partition("| Variable |")[2].partition("\n\n")[0]
        variables = set(re.findall(r"\| `(TILEFLY_\w+)` \|", table))
        self.assertIn("TILEFLY_BACKEND", variables)
        self.assertEqual(variables - set(re.findall(r"^\.B (\w+)$", PAGE.read_text(), re.M)), set())

    @unittest.skipUnless(shutil.which("groff"), "needs groff")
    def test_groff_sets_it_without_a_warning(self):
        command = ["groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=200n", PAGE]
        plain = {**os.environ, "LD_PRELOAD": ""}  # The stand-in's sanitizer stops troff.
        result = subprocess.run(command, capture_output=True, text=True, check=True, env=plain)
        self.assertEqual(result.stderr, "")
        self.assertIn("Tilefly " + self.succeed("--version").split()[1], result.stdout)
        self.assertIn("Such as 'fft c64 4096x1024 axes=1'", result.stdout)
        self.assertIn("--norm backward|ortho|forward|none", result.stdout)
