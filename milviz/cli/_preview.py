"""A web server for trying a site on this computer."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Python asks the Windows registry for these, and other programs can leave wrong ones there.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = _TYPES

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a reload must show a new build
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def preview(folder: Path, port: int) -> None:
    """Serve the folder until Ctrl-C."""
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except (OSError, OverflowError) as error:
        raise ValueError(f"Port {port} cannot be used ({error}). Give --port another.") from None
    with server:
        print(
            f"Open http://127.0.0.1:{server.server_port}/ and press Ctrl-C when done.", flush=True
        )
        server.serve_forever()
