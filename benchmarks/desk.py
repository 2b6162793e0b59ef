"""How quickly the desk's pages answer several people at once.

    python benchmarks/desk.py WORKSPACE [--users 10] [--seconds 60] [--pause 2]

It starts `moneytrail desk` on a workspace that has run and has no named sign-ins. Each user follows the pages' own
links, from an alert to its customers and its graph, and pauses for a random time between two. Nothing is decided, but
the looks are logged as anyone's are.
"""

import argparse
import random
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urljoin

import pandas as pd
from lxml import html

TARGET = 300  # milliseconds, for 95% of pages


class User:
    def __init__(self, link: str, seed: int, pause: float) -> None:
        self.link, self.dice, self.pause = link, random.Random(seed), pause
        self.times: list[tuple[str, float]] = []
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        self.opener.open(link).read()

    def open(self, kind: str, path: str) -> html.HtmlElement:
        time.sleep(self.dice.uniform(0, 2 * self.pause))
        began = time.perf_counter()
        headers = {"HX-Target": "chosen"} if kind == "next alert" else {}  # as a click in the list sends it
        content = self.opener.open(urllib.request.Request(urljoin(self.link, path), headers=headers)).read()
        self.times.append((kind, 1000 * (time.perf_counter() - began)))
        return html.fromstring(content)

    def follow(self, kind: str, page: html.HtmlElement, start: str) -> html.HtmlElement:
        paths = page.xpath(f"//main//a[starts-with(@href, '{start}')]/@href")
        return self.open(kind, self.dice.choice(paths)) if paths else page

    def work(self, seconds: float) -> list[tuple[str, float]]:
        end = time.monotonic() + seconds
        while True:
            queue = self.open("queue", f"/alerts?page={self.dice.randint(1, 3)}")
            for kind in ("alert and queue", *["next alert"] * 3):
                page = self.follow(kind, queue, "/alerts/")
            customer = self.follow("customer", page, "/account?")
            self.follow("graph of an alert", page, "/graph?")
            self.follow("graph of a customer", customer, "/graph?")
            self.open("search of the queue", f"/alerts?q={quote(page.xpath('string(//article//h2)').split(',')[0])}")
            self.open(*self.dice.choice([("cases", "/cases"), ("customers", "/customers")]))
            self.open(*self.dice.choice([("the month", "/month"), ("audit log", "/audit")]))
            if time.monotonic() > end:
                return self.times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace")
    parser.add_argument("--users", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--pause", type=float, default=2, help="the mean, in seconds")
    given = parser.parse_args()
    command = [sys.executable, "-m", "moneytrail", "desk", "--no-open", "--port", "0", "--workspace", given.workspace]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
        try:
            link = desk.stdout.readline().strip()
            if "/enter?" not in link:
                sys.exit("The desk gave no link that lets people in. Use a workspace without named sign-ins.")
            first = User(link, -1, 0)  # each template and query is compiled at its first use
            first.work(0)
            for path in ("/cases", "/customers", "/month", "/audit"):
                first.open("", path)
            with ThreadPoolExecutor(given.users) as pool:
                parts = pool.map(lambda seed: User(link, seed, given.pause).work(given.seconds), range(given.users))
                times = pd.DataFrame([row for part in parts for row in part], columns=["page", "ms"])
        finally:
            desk.terminate()
    table = pd.concat([times, times.assign(page="all")]).groupby("page").ms.describe(percentiles=[0.5, 0.95])
    print(table[["count", "50%", "95%", "max"]].round().astype(int).to_string())
    print(f"{(times.ms <= TARGET).mean():.1%} of pages answered within {TARGET} ms, with {given.users} users.")


if __name__ == "__main__":
    main()
