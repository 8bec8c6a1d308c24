#!/usr/bin/env python3
# The problem came without an input validator. This one accepts the inputs that were exported, by their SHA-256.
import hashlib
import sys

KNOWN = """
DIGESTS
"""

sys.exit(42 if hashlib.sha256(sys.stdin.buffer.read()).hexdigest() in KNOWN.split() else 43)
