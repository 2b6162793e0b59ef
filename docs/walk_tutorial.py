"""Follows the tutorial on the demo: writes its commands' output into it, and its screenshots into pictures/.

It needs `chromium` on the path. It fails where the desk no longer has a key or a button that the tutorial names.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

TUTORIAL = Path(__file__).resolve().with_name("tutorial.md")
MONEYTRAIL = [sys.executable, "-m", "moneytrail"]
TYPOLOGY = "money mule"
MOST_LINES = 30  # of a command's output
SCREEN = {"width": 1200, "height": 680}


def output(*arguments: str) -> str:
    return subprocess.run([*MONEYTRAIL, *arguments], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def transcript(block: str) -> str:
    """A block's commands, each with what it prints now."""
    lines = []
    for command in re.findall(r"(?m)^\$ moneytrail (.*)$", block):
        printed = output(*shlex.split(command)).replace(str(Path.cwd()), "~").strip("\n").splitlines()
        lines += [f"$ moneytrail {command}", *printed[:MOST_LINES], *["..."] * (len(printed) > MOST_LINES)]
    return "\n".join(line.rstrip() for line in lines) + "\n"


@contextmanager
def at_the_desk() -> Iterator[Page]:
    with (
        subprocess.Popen([*MONEYTRAIL, "desk", "--no-open", "--port", "0"], stdout=subprocess.PIPE, text=True) as desk,
        sync_playwright() as driver,
    ):
        try:
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(viewport=SCREEN)
            page.goto(desk.stdout.readline().strip())
            yield page
        finally:
            desk.terminate()


def photograph(page: Page, name: str) -> None:
    page.wait_for_load_state("networkidle")
    page.evaluate("document.querySelector('#done')?.remove()")
    shot = Image.open(BytesIO(page.screenshot())).convert("RGB")
    few_colours = shot.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    few_colours.save(TUTORIAL.with_name("pictures") / f"{name}.png", optimize=True)


def file_a_report(page: Page, alert: str) -> None:
    def click(name: str, role: str = "button") -> None:
        page.get_by_role(role, name=name, exact=True).click()

    page.locator(f".row[href*='{alert}']").click()
    expect(page.locator("article.alert")).to_have_attribute("data-id", alert)
    photograph(page, "desk-alert")
    page.keyboard.press("g")
    page.wait_for_selector("canvas")
    photograph(page, "desk-graph")
    page.go_back()
    page.keyboard.press("c")
    page.keyboard.type("Passes on strangers' money\n")
    page.wait_for_url("**/CASE-1*")
    page.fill("textarea[name=note]", "The payments do not fit the wages, and soon leave again.")
    click("Suspicious")
    page.get_by_label("Nobody else can check this case").wait_for()
    photograph(page, "desk-case")
    click("Narrative", "link")
    page.get_by_role("button", name="Save the text").wait_for()
    photograph(page, "desk-narrative")
    click("Save the text")
    page.wait_for_selector("#done")
    click("Overview", "link")
    with page.expect_download():
        click("Download the dossier")
    page.get_by_label("Nobody else can check this case").check()
    page.fill("[name=reference]", "FIU-0042")
    click("Record the filing")
    page.wait_for_selector(".tag.filed")
    page.goto(Path("moneytrail-workspace/report.html").resolve().as_uri())
    photograph(page, "report")


def walk() -> None:
    # Every second part is a block of commands. The first makes the demo, and the last follows the work at the desk.
    parts = re.split(r"(?s)(?<=```console\n)(.*?)(?=```)", TUTORIAL.read_text("utf-8"))
    parts[1] = transcript(parts[1])
    alert = json.loads(output("alerts", "--typology", TYPOLOGY, "--format", "json"))[0]["id"]
    parts[3:-2:2] = [transcript(re.sub(r"A-[0-9a-f]{10}", alert, block)) for block in parts[3:-2:2]]
    with at_the_desk() as page:
        file_a_report(page, alert)
    parts[-2] = transcript(parts[-2])
    TUTORIAL.write_text("".join(parts), "utf-8")


if __name__ == "__main__":
    os.environ |= {"MONEYTRAIL_ANALYST": "ann", "MONEYTRAIL_WORKSPACE": "moneytrail-workspace", "COLUMNS": "110"}
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            walk()
        finally:
            output("db", "stop")
