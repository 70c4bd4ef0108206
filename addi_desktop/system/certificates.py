"""The certificates that the system trusts."""

import ssl
import sys

import truststore


def trusting_context() -> ssl.SSLContext:
    """Reads from the disk, once: each connection that uses the result starts at no such cost."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if sys.platform in ("darwin", "win32"):
        return context
    # Here truststore only finds OpenSSL its certificates, and loads them again for each connection, in 35 ms.
    return context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname="localhost").context
