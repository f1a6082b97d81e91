"""The files of a bundle. The checksums cover the evidence, and the bundle hash covers the checksums."""

FORMAT = "memoryproof.bundle/v1"
MANIFEST = "manifest.json"
CHECKSUMS = "checksums.sha256"
HASH = "bundle.hash"
REPORT = "report.html"
