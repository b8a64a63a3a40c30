"""The lab's command, from a student's file to the timeline in a browser."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import launch
from tests.support.serving import ROOT


@pytest.mark.slow
def test_the_page_shows_the_first_failing_run_and_a_reload_grades_again(tmp_path):
    solution = Path(__file__).with_name("solution.py").read_text(encoding="utf-8")
    file = tmp_path / "mine.py"
    file.write_text(solution.replace("not agent.same_words", "print('<b>') and min"), encoding="utf-8")
    command = [sys.executable, "-m", "lab", "--language", "zh", str(file)]
    environment = {**os.environ, "BROWSER": "true"}  # a program that does nothing
    with subprocess.Popen(
        command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as lab:
        try:
            with sync_playwright() as playwright, launch(playwright) as browser:
                page, faults = browser.new_page(), []
                page.on("pageerror", lambda error: faults.append(error.stack))
                page.on("console", lambda line: line.type == "error" and faults.append(line.text))
                page.goto(next(url[0] for line in lab.stdout if (url := re.search(r"http://\S+", line))))
                assert faults == []
                expect(page.locator("#caption.bug")).to_contain_text("订一张两人桌")
                expect(page.locator(".timeline svg")).to_contain_text("草稿 1")
                expect(page.locator("#printed")).to_contain_text("<b>")
                file.write_text(solution, encoding="utf-8")
                page.reload()
                expect(page.locator("#steps h2.passed")).to_have_count(5)
                assert faults == []
        finally:
            lab.terminate()
