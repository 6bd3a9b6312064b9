"""A search page for Debian's packages: search as you type, typos, facets, sorting and paging.

    python examples/catalogue.py              # this machine's list, from apt-cache
    python examples/catalogue.py Packages     # or such a file from any Debian mirror, unpacked

It listens on this machine only.
"""

import argparse
import json
import subprocess
from email.parser import HeaderParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import termspace as ts

PAGE_SIZE = 20
FACETS = ("section", "tags")
SHOWN_VALUES = 12
FILES = {
    "/": ("catalogue.html", "text/html; charset=utf-8"),
    "/catalogue.js": ("catalogue.js", "text/javascript; charset=utf-8"),
}


def build_index(listing):
    """A package list is stanzas of mail-like headers, parted by blank lines."""
    stanzas = (HeaderParser().parsestr(stanza.strip()) for stanza in listing.split("\n\n"))
    packages = {stanza["Package"]: stanza for stanza in stanzas if stanza["Package"]}
    return ts.Index(
        ({"name": name, "description": each["Description"]} for name, each in packages.items()),
        ids=packages.keys(),
        metadata=(
            {
                "name": name,
                "section": each["Section"],
                "tags": each.get("Tag", "").replace(",", " ").split(),
                "size": int(each.get("Installed-Size", 0)),
            }
            for name, each in packages.items()
        ),
        fields={"name": 3, "description": 1},
        analyzer=ts.Analyzer(stemmer="english"),
        store=True,
    )


def results(index, asked):
    text = asked.get("q", "")
    page = index.search(
        ts.parse(text, match="all", prefix=True, typos=True) if text.strip() else None,
        k=PAGE_SIZE,
        offset=int(asked.get("offset") or 0),
        where={name: asked[name] for name in FACETS if name in asked},
        sort=asked.get("sort"),
        facets=FACETS,
    )
    return {
        "total": page.total,
        "pageSize": PAGE_SIZE,
        "facets": {name: list(page.facets[name].items())[:SHOWN_VALUES] for name in FACETS},
        # `html()` escapes the text, and adds only <mark>.
        "hits": [hit.metadata | {"html": hit.snippet(field="description").html()} for hit in page],
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path in FILES:
            name, kind = FILES[url.path]
            self.reply(200, kind, Path(__file__).with_name(name).read_bytes())
        elif url.path == "/search":
            try:
                status, found = 200, results(self.server.index, dict(parse_qsl(url.query)))
            except ValueError as error:
                status, found = 400, {"error": str(error)}
            self.reply(status, "application/json", json.dumps(found).encode())
        else:
            self.send_error(404)

    def reply(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", "default-src 'self'; style-src 'unsafe-inline'")
        self.end_headers()
        self.wfile.write(body)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("packages", nargs="?", type=Path, help="a Debian Packages file")
    parser.add_argument("--port", type=int, default=8000)
    arguments = parser.parse_args()
    if arguments.packages:
        listing = arguments.packages.read_text(encoding="utf-8")
    else:
        listing = subprocess.check_output(["apt-cache", "dumpavail"], encoding="utf-8")
    with ThreadingHTTPServer(("127.0.0.1", arguments.port), Handler) as server:
        server.index = build_index(listing)
        address = f"http://127.0.0.1:{server.server_port}/"
        print(f"{len(server.index):,} packages at {address}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
