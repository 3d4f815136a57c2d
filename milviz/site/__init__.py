"""The course as static pages that need no server and no network."""

from milviz.site._build import build

__all__ = ["build"]
