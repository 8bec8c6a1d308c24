"""An LTI 1.3 platform for the tests, on the library that Open edX itself uses.

Usage: open_edx.py TOOL_URL

Prints one line of JSON that says how to register the platform with the tool, then serves until it is killed.
This file starts Django and spoils tokens. routes.py has what a test can ask for.
"""

import json
import os
import sys
import threading
import time

import django
import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application


def configure(address: str, tool_url: str) -> None:
    """Gives the library the settings and the tables that edx-platform would."""
    settings.configure(
        TOOL_URL=tool_url,
        LMS_ROOT_URL=address,
        PLATFORM_NAME="Open edX",
        USAGE_ID_PATTERN=r"(?P<usage_id>block-v1:[^/]+)",
        SECRET_KEY="only for tests",
        ALLOWED_HOSTS=["localhost", "127.0.0.1"],
        TIME_ZONE="UTC",
        ROOT_URLCONF="routes",
        MIDDLEWARE=["routes.note_refusals"],
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "lti_consumer"],
        # In memory, so that a killed platform leaves nothing behind.
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "file:lti?mode=memory&cache=shared"}},
        # Tables are made straight from the models, since some of the migrations need edx-platform.
        MIGRATION_MODULES={"auth": None, "contenttypes": None, "lti_consumer": None},
        # Only crashes are printed: a line for each request could fill a pipe that nobody reads.
        LOGGING={
            "version": 1,
            "disable_existing_loggers": False,
            "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
            "root": {"handlers": ["stderr"]},
            "loggers": {"django.server": {"handlers": ["stderr"], "propagate": False}},
        },
    )
    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0)


def one_at_a_time(application):
    """Makes requests take turns, because an SQLite in memory fails where one on disk would wait."""
    turn = threading.Lock()

    def answer(environ, start_response):
        with turn:
            return application(environ, start_response)

    return answer


def spoil(id_token: str, fault: str, key: rsa.RSAPrivateKey) -> str:
    """Returns the token with one thing wrong, so that only one of the tool's checks can catch it."""
    claims = jwt.decode(id_token, options={"verify_signature": False})
    header = {"kid": jwt.get_unverified_header(id_token)["kid"]}
    match fault:
        case "unsigned":
            return jwt.encode(claims, None, "none", header)
        case "hmac":
            return sign_with_public_key(claims, header, key.public_key())
        case "forged":
            key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        case "expired":
            claims["iat"] = int(time.time()) - 7200
            claims["exp"] = int(time.time()) - 3600
        case "audience":
            claims["aud"] = "another-client"
        case "issuer":
            claims["iss"] = "https://another-platform.invalid"
        case "deployment":
            claims["https://purl.imsglobal.org/spec/lti/claim/deployment_id"] = "another-deployment"
        case "nonce":
            claims["nonce"] = "another-nonce"
        case _:
            raise ValueError(f"There is no fault called {fault}")
    return jwt.encode(claims, key, "RS256", header)


def sign_with_public_key(claims: dict, header: dict, key: rsa.RSAPublicKey) -> str:
    """Signs with HS256 by hand, since PyJWT rightly refuses a public key as the secret."""
    secret = key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    parts = [{"alg": "HS256", "typ": "JWT", **header}, claims]
    message = b".".join(jwt.utils.base64url_encode(json.dumps(part).encode()) for part in parts)
    signature = jwt.get_algorithm_by_name("HS256").sign(message, secret)
    return (message + b"." + jwt.utils.base64url_encode(signature)).decode()


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    # The library fetches the tool's keys with urllib, which would go through the machine's proxy.
    os.environ["no_proxy"] = "*"
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    # To a browser, localhost is another site than the tool's 127.0.0.1, as a real platform would be.
    configure(f"http://localhost:{server.server_port}", sys.argv[1].rstrip("/"))

    # The library's models cannot be imported before Django is configured.
    import routes

    server.set_app(one_at_a_time(get_wsgi_application()))
    # In one write, since the reader closes the pipe once it has the document.
    os.write(sys.stdout.fileno(), f"{json.dumps(routes.register_tool())}\n".encode())
    server.serve_forever()


if __name__ == "__main__":
    main()
